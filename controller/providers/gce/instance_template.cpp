#include "controller/providers/gce/instance_template.hpp"

#include <algorithm>
#include <map>

#include "controller/providers/cloud/text.hpp"
#include "controller/providers/common/syntax.hpp"
#include "core/machine/google.hpp"
#include "io/codec/yaml.hpp"

namespace stepdown::gce {
namespace {

using Variables = std::map<std::string, std::string>;

std::string_view kube_env_of(Json properties) {
  for (const Json item : properties["metadata"]["items"].items()) {
    if (item["key"].string() == "kube-env") return item["value"].string();
  }
  return "";
}

// AUTOSCALER_ENV_VARS, with what older templates say elsewhere.
Variables autoscaler_variables(std::string_view kube_env) {
  JsonParser parser;
  const Json env = parser.parse(yaml_to_json(kube_env));
  if (env && !env.is_object()) throw Error("kube-env is not a YAML map");
  Variables variables{{"node_labels", env["NODE_LABELS"].text()}, {"node_taints", env["NODE_TAINTS"].text()}};
  for (const auto& [flag, value] : split_pairs(env["KUBELET_TEST_ARGS"].text(), ' ')) {
    if (flag == "--kube-reserved") variables["kube_reserved"] = value;
  }
  for (const auto& [name, value] : split_pairs(env["AUTOSCALER_ENV_VARS"].text(), ';')) variables[name] = value;
  return variables;
}

ResourceList parse_amounts(std::string_view text) {
  ResourceList amounts;
  for (const auto& [resource, amount] : split_pairs(text)) {
    const auto quantity = Quantity::parse(amount);
    if (!quantity || *quantity < Quantity{})
      throw Error("kube-env gives \"{}\" of {}, which is not an amount", amount, resource);
    amounts[resource] = *quantity;
  }
  return amounts;
}

KubeletSetup kubelet_setup(Variables& variables) {
  KubeletSetup kubelet{.extended = parse_amounts(variables["extended_resources"])};
  if (variables["os_distribution"].starts_with("ubuntu")) kubelet.image = NodeImage::Ubuntu;
  if (variables["os"] == "windows") kubelet.image = NodeImage::Windows;
  if (const auto& reserved = variables["kube_reserved"]; !reserved.empty()) {
    kubelet.reserved = Resources::from(parse_amounts(reserved));
  }
  if (const auto& count = variables["ephemeral_storage_local_ssd_count"]; !count.empty()) {
    kubelet.local_ssds = std::min(parse_count(count, "ephemeral_storage_local_ssd_count"), 1000);
  }
  for (const auto& [signal, threshold] : split_pairs(variables["evictionHard"])) {
    const bool percent = threshold.ends_with('%');
    const auto amount = Quantity::parse(threshold.substr(0, threshold.size() - (percent ? 1 : 0)));
    if (!amount || *amount < Quantity{}) continue;
    if (!percent && signal == "memory.available") kubelet.eviction_memory = *amount;
    if (percent && signal == "nodefs.available") {
      kubelet.eviction_disk_share = std::min(amount->to_double() / 100, 1.0);
    }
  }
  return kubelet;
}

}  // namespace

GroupTemplate decode_instance_template(Json properties, const MigName& mig, MachineType type) {
  Variables variables = autoscaler_variables(kube_env_of(properties));
  MachineSpec spec{.node_name = mig.name + "-template", .type = std::move(type), .zone = mig.zone.name};
  spec.labels = parse_labels(variables["node_labels"]);
  spec.taints = parse_taints(variables["node_taints"]);
  if (!variables["os"].empty()) spec.os = variables["os"];
  if (!variables["arch"].empty()) spec.type.arch = variables["arch"];
  if (const Symbol* limit = spec.labels.find("cloud.google.com/gke-max-pods-per-node")) {
    spec.type.max_pods = parse_count(limit->str(), "gke-max-pods-per-node");
  }

  std::int64_t attached = 0;
  for (const Json accelerator : properties["guestAccelerators"].items()) {
    const bool is_gpu = last_segment(accelerator["acceleratorType"].string()).starts_with("nvidia-");
    if (is_gpu) attached += accelerator["acceleratorCount"].int32();
  }
  spec.type.gpus.count = static_cast<int>(std::clamp<std::int64_t>(attached, spec.type.gpus.count, INT32_MAX));
  for (const Json disk : properties["disks"].items()) {
    const Json size = disk["initializeParams"]["diskSizeGb"];
    if (disk["boot"].boolean() && size) spec.disk_bytes = parse_count(size.text(), "diskSizeGb") * kGiB;
  }

  const std::vector<Pair> pairs = split_pairs(variables["autoscaling_options"]);
  Variables options{pairs.begin(), pairs.end()};
  return {std::make_shared<const Node>(gce_node(spec, kubelet_setup(variables))),
          parse_group_options([&](std::string_view name) { return options[std::string{name}]; })};
}

}  // namespace stepdown::gce
