#include "controller/providers/gke/pool_request.hpp"

#include <nlohmann/json.hpp>

#include "core/machine/google.hpp"
#include "core/machine/google_catalog.hpp"

namespace stepdown::gke {
namespace {

using nlohmann::json;

const char* spelling_of(Effect effect) {
  switch (effect) {
    case Effect::NoSchedule: return "NO_SCHEDULE";
    case Effect::PreferNoSchedule: return "PREFER_NO_SCHEDULE";
    case Effect::NoExecute: return "NO_EXECUTE";
  }
  return "";
}

json config_from(const PoolDefaults& defaults, const std::string& machine_type) {
  json config{{"machineType", machine_type},
              {"imageType", "COS_CONTAINERD"},
              {"diskSizeGb", defaults.node.disk_bytes / kGiB},
              {"oauthScopes", defaults.oauth_scopes}};
  if (!defaults.service_account.empty()) config["serviceAccount"] = defaults.service_account;
  if (!defaults.disk_key.empty()) config["bootDiskKmsKey"] = defaults.disk_key;
  if (!defaults.shielded_instance_config.empty()) {
    config["shieldedInstanceConfig"] = json::parse(defaults.shielded_instance_config);
  }
  if (defaults.node.metadata_server) config["workloadMetadataConfig"]["mode"] = "GKE_METADATA";
  // Otherwise GKE chooses a type that the machine can boot from. A G2 attaches a standard disk, but boots from none.
  const bool boots = attaches_disk_type(machine_type, defaults.disk_type) &&
                     (google_family(machine_type) != "g2" || defaults.disk_type != "pd-standard");
  if (boots) config["diskType"] = defaults.disk_type;
  return config;
}

}  // namespace

std::string pool_request(const Node& template_node, const PoolDefaults& defaults) {
  const Labels& labels = template_node.labels;
  json config = config_from(defaults, labels.get(kInstanceTypeLabel).str());
  config["spot"] = labels.contains(kGkeSpotLabel);

  // GKE adds its own labels, and the taints for GPUs and Arm, but not the one for Spot machines.
  for (const auto& [key, value] : labels) {
    if (!is_reserved_label(key)) config["labels"][key.str()] = value.str();
  }
  const Quantity gpus = template_node.capacity.get(kNvidiaGpu);
  for (const Taint& taint : template_node.taints) {
    if ((taint == kGkeGpuTaint && !gpus.is_zero()) || taint.key == kArchLabel) continue;
    config["taints"].push_back(
        {{"key", taint.key.str()}, {"value", taint.value.str()}, {"effect", spelling_of(taint.effect)}});
  }
  if (!gpus.is_zero()) {
    config["accelerators"].push_back({{"acceleratorType", labels.get(kGkeGpuLabel).str()},
                                      {"acceleratorCount", std::to_string(gpus.to_units())},
                                      {"gpuDriverInstallationConfig", {{"gpuDriverVersion", "DEFAULT"}}}});
  }

  // No `autoscaling`: that would hand the pool to GKE's own autoscaler too, which evicts builds.
  json pool{{"name", template_node.name.str()},
            {"initialNodeCount", 0},
            {"locations", json::array({labels.get(kZoneLabel).str()})},
            {"config", config}};
  // Only a VPC-native cluster takes a limit on pods, and only such a cluster has an unusual one.
  if (defaults.node.max_pods != GkeNodeDefaults{}.max_pods) {
    pool["maxPodsConstraint"]["maxPodsPerNode"] = std::to_string(defaults.node.max_pods);
  }
  if (!defaults.upgrade_settings.empty()) pool["upgradeSettings"] = json::parse(defaults.upgrade_settings);
  if (defaults.auto_repair) pool["management"]["autoRepair"] = *defaults.auto_repair;
  if (defaults.auto_upgrade) pool["management"]["autoUpgrade"] = *defaults.auto_upgrade;
  return json{{"nodePool", pool}}.dump();
}

}  // namespace stepdown::gke
