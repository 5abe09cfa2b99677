#include "core/cluster/readiness.hpp"

#include <algorithm>

namespace stepdown {
namespace {

const Symbol kNotReadyTaint = "node.kubernetes.io/not-ready";
const Symbol kDiskPressureTaint = "node.kubernetes.io/disk-pressure";
const Symbol kNoNetworkTaint = "node.kubernetes.io/network-unavailable";
const Symbol kGkeGpuDraLabel = "cloud.google.com/gke-gpu-dra-driver";

// A kubelet registers with its Ready condition false. If that changed later than this, and is not true, it has failed.
constexpr Duration kRegistrationTime = 1min;

bool has_fault(const Node& node) {
  return !node.ready || node.impaired || node.find_taint(kNotReadyTaint) != nullptr ||
         node.find_taint(kNoNetworkTaint) != nullptr;
}

}  // namespace

bool is_startup_taint(const Taint& taint, const ClusterPolicy& policy) {
  const std::string& key = taint.key.str();
  return key.starts_with("startup-taint.cluster-autoscaler.kubernetes.io/") ||
         key.starts_with("ignore-taint.cluster-autoscaler.kubernetes.io/") ||
         std::ranges::find(policy.startup_taints, taint.key) != policy.startup_taints.end() ||
         std::ranges::any_of(policy.startup_taint_prefixes,
                             [&](const Symbol& prefix) { return key.starts_with(prefix.str()); });
}

ReadinessRules::ReadinessRules(const All<ResourceSlice>& slices, Symbol gpu_label, const ClusterPolicy& policy,
                               Time now)
    : gpu_label_(std::move(gpu_label)), policy_(policy), now_(now) {
  for (const auto& slice : slices) nodes_with_slices_.insert(slice->node);
}

bool ReadinessRules::awaits_gpus(const Node& node) const {
  return node.labels.contains(gpu_label_) && !gpu_resource(node) && !nodes_with_slices_.contains(node.name) &&
         node.labels.get(kGkeGpuDraLabel).str() != "true";
}

Readiness ReadinessRules::of(const Node& node, bool was_ready) const {
  if (node.find_taint(kDiskPressureTaint) != nullptr) return Readiness::Unready;  // no boot brings that
  const bool booting = awaits_gpus(node) || std::ranges::any_of(node.taints, [&](const Taint& taint) {
                         return is_startup_taint(taint, policy_);
                       });
  if (!booting && !has_fault(node)) return Readiness::Ready;
  const bool broke_down = was_ready || (!node.ready && node.ready_changed - node.created > kRegistrationTime);
  const bool may_start = now_ - node.created < policy_.startup_time && (booting || !broke_down);
  return may_start ? Readiness::NotStarted : Readiness::Unready;
}

}  // namespace stepdown
