#include "controller/providers/gke/pool_request.hpp"

#include <nlohmann/json.hpp>

#include "core/machine/catalog.hpp"
#include "core/machine/google.hpp"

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

}  // namespace

std::string pool_request(const Node& template_node, const PoolDefaults& defaults) {
  const Labels& labels = template_node.labels;
  json config{{"machineType", labels.get(kInstanceTypeLabel).str()},
              {"imageType", "COS_CONTAINERD"},
              {"diskSizeGb", defaults.disk_gib},
              {"oauthScopes", defaults.oauth_scopes},
              {"spot", labels.contains(kGkeSpotLabel)}};
  if (!defaults.service_account.empty()) config["serviceAccount"] = defaults.service_account;

  // GKE adds its own labels and taints.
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
  const json pool{{"name", template_node.name.str()},
                  {"initialNodeCount", 0},
                  {"locations", json::array({labels.get(kZoneLabel).str()})},
                  {"config", config}};
  return json{{"nodePool", pool}}.dump();
}

}  // namespace stepdown::gke
