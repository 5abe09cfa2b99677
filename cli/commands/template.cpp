#include <nlohmann/json.hpp>

#include "cli/commands/commands.hpp"
#include "cli/output/output.hpp"
#include "controller/providers/aws/aws.hpp"
#include "controller/providers/common/syntax.hpp"
#include "controller/providers/gce/gce.hpp"
#include "core/machine/amazon.hpp"
#include "core/machine/google.hpp"
#include "io/os/clock.hpp"

namespace stepdown {
namespace {

// Numbers that are absent come from the cloud.
struct TemplateFlags {
  MachineSpec spec;
  std::optional<int> cores;
  std::optional<std::int64_t> memory_bytes;
  std::optional<int> gpus;
  std::optional<int> max_pods;
  std::string gpu_type;
  std::string project;
  std::string arch;
  Format format = Format::Table;
};

int parse_at_least(int least, const std::string& text) {
  const int count = parse_count(text, "it");
  if (count < least) throw Error("expected {} or more", least);
  return count;
}

std::int64_t parse_bytes(const std::string& text) {
  const auto amount = Quantity::parse(text);
  if (!amount || *amount < Quantity::units(kMiB)) throw Error("expected a size with its unit, such as 16Gi");
  return amount->to_units();
}

void add_label(Labels& labels, const std::string& text) {
  for (const auto& [key, value] : parse_labels(text)) {
    if (labels.contains(key) && labels.get(key) != value) throw Error("{} is already \"{}\"", key, labels.get(key));
    labels[key] = value;
  }
}

TemplateFlags& add_flags(Command& command, const std::string& type_flag) {
  auto& flags = command.keep<TemplateFlags>();
  command.add(type_flag, flags.spec.type.name, "The machine's type. Required.");
  command.add("zone", flags.spec.zone, "The machine's zone. Required.");
  command.add({"cpu", "int", "", "Its cores. With --memory, the cloud is not asked.",
               [&](const std::string& text) { flags.cores = parse_at_least(1, text); }});
  command.add({"memory", "quantity", "", "Its memory, as advertised.",
               [&](const std::string& text) { flags.memory_bytes = parse_bytes(text); }});
  command.add({"gpus", "int", "", "Its GPUs.", [&](const std::string& text) { flags.gpus = parse_at_least(0, text); }});
  command.add({"disk-size", "quantity", "", "Its boot disk. Without one the Node has no ephemeral storage.",
               [&](const std::string& text) { flags.spec.disk_bytes = parse_bytes(text); }});
  command.add({"max-pods", "int", "", "Its limit on pods, if not the type's own or 110.",
               [&](const std::string& text) { flags.max_pods = parse_at_least(1, text); }});
  command.add_choice("arch", flags.arch, {{"amd64", "amd64"}, {"arm64", "arm64"}},
                     "Its architecture, if not the type's own.");
  command.add({"label", "KEY=VALUE", "", "A label to add. Repeatable.",
               [&](const std::string& text) { add_label(flags.spec.labels, text); }});
  command.add({"taint", "KEY=VALUE:EFFECT", "", "A taint to add. Repeatable.", [&](const std::string& text) {
                 std::ranges::move(parse_taints(text), std::back_inserter(flags.spec.taints));
               }});
  add_output_flag(command, flags.format);
  return flags;
}

MachineSpec complete_spec(const TemplateFlags& flags, std::string_view type_flag,
                          const std::function<MachineType()>& look_up) {
  MachineSpec spec = flags.spec;
  if (spec.type.name.empty()) throw UsageError("missing --{}", type_flag);
  if (spec.zone.empty()) throw UsageError("missing --zone");
  if (flags.cores.has_value() != flags.memory_bytes.has_value()) {
    throw UsageError("missing {}: give both --cpu and --memory, or neither", flags.cores ? "--memory" : "--cpu");
  }
  MachineType& type = spec.type;
  if (flags.cores) {
    type.cores = *flags.cores;
    type.memory_bytes = *flags.memory_bytes;
  } else {
    try {
      type = look_up();
    } catch (const Error& error) {
      throw Error("cannot look up {} (--cpu and --memory would do without): {}", type.name, error.what());
    }
  }
  type.gpus.count = flags.gpus.value_or(type.gpus.count);
  type.max_pods = flags.max_pods.value_or(type.max_pods);
  if (!flags.gpu_type.empty()) type.gpus.type = flags.gpu_type;
  if (!flags.arch.empty()) type.arch = flags.arch;
  return spec;
}

nlohmann::ordered_json manifest_of(const Node& node, Time now) {
  nlohmann::ordered_json json{{"apiVersion", "v1"}, {"kind", "Node"}, {"metadata", {{"name", node.name.str()}}}};
  for (const auto& [key, value] : node.labels) json["metadata"]["labels"][key.str()] = value.str();
  json["spec"] = nlohmann::ordered_json::object();
  for (const Taint& taint : node.taints) {
    json["spec"]["taints"].push_back(
        {{"key", taint.key.str()}, {"value", taint.value.str()}, {"effect", name_of(taint.effect)}});
  }
  for (const auto& [resource, amount] : node.capacity.list()) {
    json["status"]["capacity"][resource.str()] = format_amount(resource, amount);
    json["status"]["allocatable"][resource.str()] = format_amount(resource, node.allocatable.get(resource));
  }
  for (const std::string_view type : {"Ready", "NetworkUnavailable", "DiskPressure", "MemoryPressure"}) {
    json["status"]["conditions"].push_back({{"type", type},
                                            {"status", type == "Ready" ? "True" : "False"},
                                            {"lastTransitionTime", format_time(now - 1min)}});
  }
  return json;
}

void print_node(const Node& node, Format format) {
  if (format == Format::Json) return print_json(manifest_of(node, wall_now()));
  Table amounts{{"RESOURCE", "CAPACITY", "ALLOCATABLE"}};
  for (const auto& [resource, amount] : node.capacity.list()) {
    const bool bytes = resource == kMemory || resource == kEphemeralStorage;
    const auto shown = [&](Quantity exact) {
      return bytes ? fmt::format("{}Mi", exact.to_units() / kMiB) : exact.decimal();
    };
    amounts.add({resource.str(), shown(amount), shown(node.allocatable.get(resource))});
  }
  amounts.print();
  print_line();
  Table labels{{"LABEL", "VALUE"}};
  for (const auto& [key, value] : node.labels) labels.add({key.str(), value.str()});
  labels.print();
  if (node.taints.empty()) return;
  print_line();
  Table taints{{"TAINT"}};
  for (const Taint& taint : node.taints) taints.add({taint.str()});
  taints.print();
}

Command gke_command() {
  Command command{.name = "gke",
                  .summary = "Print the Node that a GKE machine would be.",
                  .examples = {"template gke --machine-type n2-standard-4 --zone us-central1-a --cpu 4 --memory 16Gi"}};
  auto& flags = add_flags(command, "machine-type");
  command.add("gpu-type", flags.gpu_type, "The model of its GPUs, for their label.");
  command.add("project", flags.project, "The project in which to look the type up, if not that of the credentials.");
  command.run = [&flags] {
    MachineSpec& spec = flags.spec;
    spec.type.arch = google_arch(spec.type.name);
    const auto look_up = [&] { return gce::look_up_machine_type(spec.type.name, spec.zone, flags.project); };
    print_node(gke_node(complete_spec(flags, "machine-type", look_up)), flags.format);
  };
  return command;
}

Command aws_command() {
  Command command{
      .name = "aws",
      .summary = "Print the Node that an EC2 instance would be on EKS.",
      .examples = {"template aws --instance-type m5.large --zone us-east-1a --cpu 2 --memory 8Gi --max-pods 29"}};
  auto& flags = add_flags(command, "instance-type");
  command.flags.front().aliases = {"machine-type"};
  command.run = [&flags] {
    const auto look_up = [&] { return aws::look_up_instance_type(flags.spec.type.name, aws_region(flags.spec.zone)); };
    print_node(ec2_node(complete_spec(flags, "instance-type", look_up)), flags.format);
  };
  return command;
}

}  // namespace

Command template_command() {
  Command command{.name = "template", .summary = "Print the Node that a machine would be."};
  command.subcommands.push_back(gke_command());
  command.subcommands.push_back(aws_command());
  return command;
}

}  // namespace stepdown
