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

std::string_view metadata_item(Json properties, std::string_view key) {
  for (const Json item : properties["metadata"]["items"].items()) {
    if (item["key"].string() == key) return item["value"].string();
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

// GKE's way to state a resource that a device plugin will advertise.
ResourceList resources_in_labels(const Labels& labels) {
  constexpr std::string_view kPrefix = "clusterautoscaler-nodetemplate-resources.";
  ResourceList amounts;
  for (const auto& [key, value] : labels) {
    if (!key.str().starts_with(kPrefix)) continue;
    const auto amount = Quantity::parse(value.str());
    if (amount && *amount >= Quantity{}) amounts[key.str().substr(kPrefix.size())] = *amount;
  }
  return amounts;
}

}  // namespace

GroupTemplate decode_instance_template(Json properties, const MigName& mig, MachineType type,
                                       const ResourceList& huge_pages) {
  Variables variables = autoscaler_variables(metadata_item(properties, "kube-env"));
  MachineSpec spec{.node_name = mig.name + "-template", .type = std::move(type), .zone = mig.zone.name};
  spec.labels = parse_labels(variables["node_labels"]);
  spec.taints = parse_taints(variables["node_taints"]);
  if (!variables["os"].empty()) spec.os = variables["os"];
  if (!variables["arch"].empty()) spec.type.arch = variables["arch"];
  if (const Symbol* limit = spec.labels.find(kGkeMaxPodsLabel)) {
    spec.type.max_pods = parse_count(limit->str(), "gke-max-pods-per-node");
  }
  spec.type.cores = cores_with_threads(spec.type, properties["advancedMachineFeatures"]["threadsPerCore"].int32());
  if (spec.labels.contains("cloud.google.com/gke-nodepool"))
    spec.labels.fill_from(gke_disk_type_labels(spec.type.name));

  std::int64_t attached = 0;
  for (const Json accelerator : properties["guestAccelerators"].items()) {
    const bool is_gpu = last_segment(accelerator["acceleratorType"].string()).starts_with("nvidia-");
    if (is_gpu) attached += accelerator["acceleratorCount"].int32();
  }
  const std::int64_t cards = std::clamp<std::int64_t>(attached, spec.type.gpus.count, INT32_MAX);
  spec.type.gpus.count =
      static_cast<int>(std::clamp<std::int64_t>(cards * gke_gpus_per_card(spec.labels), 0, INT32_MAX));
  for (const Json disk : properties["disks"].items()) {
    const Json size = disk["initializeParams"]["diskSizeGb"];
    if (disk["boot"].boolean() && size) spec.disk_bytes = parse_count(size.text(), "diskSizeGb") * kGiB;
  }

  const std::vector<Pair> pairs = split_pairs(variables["autoscaling_options"]);
  Variables options{pairs.begin(), pairs.end()};
  KubeletSetup kubelet = kubelet_setup(variables);
  kubelet.extended.fill_from(resources_in_labels(spec.labels));
  kubelet.extended.fill_from(huge_pages);
  return {.template_node = std::make_shared<const Node>(gce_node(spec, kubelet)),
          .options = parse_group_options([&](std::string_view name) { return options[std::string{name}]; }),
          .cluster = metadata_item(properties, "cluster-name"),
          .describes_taints = !spec.labels.empty() || !spec.taints.empty()};
}

}  // namespace stepdown::gce
