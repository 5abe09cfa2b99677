#include "controller/providers/aws/template_node.hpp"

#include <algorithm>

#include "controller/providers/common/syntax.hpp"
#include "core/machine/amazon.hpp"
#include "io/codec/fields.hpp"

namespace stepdown::aws {
namespace {

// The template tags of one kind, by the rest of their keys.
Tags template_tags(const Tags& tags, std::string_view kind) {
  const std::string prefix = fmt::format("k8s.io/cluster-autoscaler/node-template/{}/", kind);
  Tags found;
  for (const auto& [key, value] : tags) {
    if (key.starts_with(prefix)) found[key.substr(prefix.size())] = value;
  }
  return found;
}

// A managed node group's own values beat those of its Auto Scaling group.
Tags tags_of(const Asg& group, Json node_group) {
  Tags tags = group.tags;
  for (const Json tag : node_group["tags"].members()) tags[std::string{tag.key()}] = tag.text();
  return tags;
}

std::optional<Quantity> amount_in_tag(const std::string& text) {
  const auto amount = Quantity::parse(text);
  return amount && *amount >= Quantity{} ? amount : std::nullopt;
}

// "VALUE:EFFECT". eksctl writes the value alone and AWS's guide the effect alone, and neither tells the whole taint.
std::optional<Taint> taint_in_tag(const std::string& key, std::string_view text) {
  const std::size_t colon = text.rfind(':');
  const auto effect = parse_effect(text.substr(colon + 1));
  if (colon == std::string_view::npos || !effect) return std::nullopt;
  return Taint{key, text.substr(0, colon), *effect};
}

ResourceList stated_resources(const Tags& tags) {
  ResourceList amounts;
  for (const auto& [resource, text] : template_tags(tags, "resources")) {
    if (const auto amount = amount_in_tag(text)) amounts[resource] = *amount;
  }
  return amounts;
}

Labels stated_labels(const Tags& tags, Json node_group) {
  Labels labels = decode_labels(node_group["labels"]);
  if (node_group) labels["eks.amazonaws.com/capacityType"] = node_group["capacityType"].string();
  if (const auto name = tags.find("eks:nodegroup-name"); name != tags.end()) {
    labels["eks.amazonaws.com/nodegroup"] = name->second;
  }
  for (const auto& [key, value] : template_tags(tags, "label")) {
    if (!labels.contains(key)) labels[key] = value;
  }
  return labels;
}

std::vector<Taint> stated_taints(const Tags& tags, Json node_group) {
  Tags tagged = template_tags(tags, "taint");
  std::vector<Taint> taints;
  for (const Json entry : node_group["taints"].items()) {
    const std::string_view effect = entry["effect"].string();
    Taint& taint = taints.emplace_back(Taint{entry["key"].string(), entry["value"].string()});
    if (effect == "NO_EXECUTE") taint.effect = Effect::NoExecute;
    if (effect == "PREFER_NO_SCHEDULE") taint.effect = Effect::PreferNoSchedule;
    tagged.erase(taint.key.str());
  }
  for (const auto& [key, text] : tagged) {
    if (const auto taint = taint_in_tag(key, text)) taints.push_back(*taint);
  }
  return taints;
}

// As the image says, else EKS's type of image, else the labels.
Image platform_of(const Machines& machines, const Labels& labels) {
  if (machines.image) return *machines.image;
  const std::string_view ami_type = machines.node_group["amiType"].string();
  const bool arm = ami_type.find("ARM_64") != std::string_view::npos || labels.get(kArchLabel) == "arm64";
  const bool windows = ami_type.starts_with("WINDOWS") || labels.get(kOsLabel) == "windows" ||
                       labels.get("beta.kubernetes.io/os") == "windows";
  return {arm ? "arm64" : "amd64", windows ? "windows" : "linux"};
}

// Fills in what EC2 did not say of a type.
MachineType completed(MachineType type, const Image& platform, const ResourceList& stated) {
  if (type.name.empty() || type.cores == 0) type.arch = platform.arch;
  if (type.cores > 0) return type;
  if (!stated.contains(kCpu) || !stated.contains(kMemory)) {
    throw Error("the size of {} is unknown: allow ec2:DescribeInstanceTypes, or tag the group's cpu and memory",
                type.name);
  }
  type.cores = static_cast<int>(std::min<std::int64_t>(stated.get(kCpu).to_units(), INT32_MAX));
  type.memory_bytes = stated.get(kMemory).to_units();
  return type;
}

void lower_to(Resources& ours, const Resources& theirs) {
  for (const auto& [resource, amount] : ours.list()) ours.set(resource, std::min(amount, theirs.get(resource)));
}

}  // namespace

GroupOptions options_of(const Asg& group) {
  Tags options = template_tags(group.tags, "autoscaling-options");
  return parse_group_options([&](std::string_view name) { return options[std::string{name}]; });
}

std::vector<std::string> skipped_tags(const Asg& group, Json node_group) {
  const Tags tags = tags_of(group, node_group);
  std::vector<std::string> warnings;
  const auto skip = [&](std::string_view kind, const Tags::value_type& tag, std::string_view expected) {
    warnings.push_back(fmt::format("{}: skipping the tag for the {} {}: \"{}\" is not {}", group.name, kind, tag.first,
                                   tag.second, expected));
  };
  for (const auto& tag : template_tags(tags, "resources")) {
    if (!amount_in_tag(tag.second)) skip("resource", tag, "a quantity");
  }
  for (const auto& tag : template_tags(tags, "taint")) {
    if (!taint_in_tag(tag.first, tag.second)) skip("taint", tag, "VALUE:EFFECT");
  }
  return warnings;
}

NodePtr template_node_of(const Asg& group, const Machines& machines) {
  if (machines.types.empty() || group.zones.empty()) throw Error("it names no instance type, or no zone");
  const Json node_group = machines.node_group;
  const Tags tags = tags_of(group, node_group);
  const Labels labels = stated_labels(tags, node_group);
  const ResourceList stated = stated_resources(tags);
  const Image platform = platform_of(machines, labels);
  const bool kops = tags.contains("kops.k8s.io/instancegroup");

  const auto node_of = [&](const MachineType& type) {
    MachineSpec spec{
        .node_name = group.name + "-template",
        .type = completed(type, platform, stated),
        .zone = group.zones.front(),
        .os = platform.os,
        .disk_bytes = machines.disk_bytes > 0 ? machines.disk_bytes : node_group["diskSize"].int32() * kGiB,
        .taints = stated_taints(tags, node_group)};
    if (kops) spec.type.max_pods = MachineType{}.max_pods;  // its usual networks take no addresses from the VPC
    return ec2_node(spec, stated, kops ? KubeletReserve::None : KubeletReserve::Eks);
  };
  Node node = node_of(machines.types.front());
  for (const MachineType& type : machines.types) {
    const Node other = node_of(type);
    lower_to(node.capacity, other.capacity);
    lower_to(node.allocatable, other.allocatable);
  }
  for (const auto& [key, value] : labels) node.labels[key] = value;
  return std::make_shared<const Node>(std::move(node));
}

}  // namespace stepdown::aws
