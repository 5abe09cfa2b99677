#include "core/scaleup/pending_pod_placer.hpp"

#include <algorithm>

namespace stepdown {

PendingPodPlacer::PendingPodPlacer(Ledger& ledger, const ClusterState& cluster, const PromisedNodes& promised)
    : present_(ledger), promised_(ledger), upcoming_(ledger) {
  // The scheduler uses a node that we steer pods away from only when it must, and so its timer keeps running.
  std::vector<NodeId> avoided;
  for (NodeId id = 0; id < ledger.size(); ++id) {
    if (!ledger.present(id) || promised.contains(id)) continue;
    const Node& node = ledger.node(id);
    if (cluster.of(node).must_leave || !cluster.of(node).sickness.empty()) continue;
    if (cluster.of(node).readiness == Readiness::Ready &&
        std::ranges::count(node.taints, Effect::PreferNoSchedule, &Taint::effect) == 0) {
      present_.append(id);
    } else {
      avoided.push_back(id);
    }
  }
  for (const NodeId id : avoided) present_.append(id);
  for (const auto& [id, node] : promised) promised_.append(id, node.group);
}

bool PendingPodPlacer::place_next(PodGroup& pod_group, FirstFitNodes& first_fit, std::size_t& cursor) {
  if (pod_group.met() || !first_fit.place(pod_group, *pod_group.waiting().front(), cursor)) return false;
  record(pod_group, first_fit[cursor]);
  return true;
}

bool PendingPodPlacer::place(PodGroup& pod_group) {
  const std::size_t before = pod_group.placed;
  std::size_t present = 0;
  std::size_t promised = 0;
  std::size_t coming = 0;
  // A run is held because core/runs has found no room for it on the present nodes, by rules of its own.
  const bool tries_present = pod_group.tries_present_nodes && pod_group.origin != Origin::Held;
  while ((tries_present && place_next(pod_group, present_, present)) ||
         (pod_group.tries_present_nodes && place_next(pod_group, promised_, promised)) ||
         place_next(pod_group, upcoming_, coming)) {
  }
  return pod_group.placed > before;
}

void PendingPodPlacer::place_on_newer(PodGroup& pod_group, std::size_t known) {
  while (place_next(pod_group, upcoming_, known)) {
  }
}

}  // namespace stepdown
