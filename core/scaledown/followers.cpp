#include "core/scaledown/followers.hpp"

#include <algorithm>

namespace stepdown {

void Followers::note(const Pod& pod, NodeId node) {
  const std::vector<PodAffinityTerm>& terms = pod.spec->affinity;
  // One that shares its leader's host is placed afresh with it. Only pods that really move need a place that holds.
  if (terms.empty() || std::ranges::count(terms, kHostnameLabel, &PodAffinityTerm::topology_key) > 0) return;
  if (pod.node.empty() || is_build(pod)) return;
  const Follower& follower = all_.emplace_back(Follower{&pod, node, PodQuery{terms}});
  by_leader_.add(follower.leaders, &follower);
}

const Pod* Followers::stranded_by(std::span<const Pod* const> leavers) {
  const Pod* stranded = nullptr;
  for (const Pod* leaver : leavers) {
    by_leader_.for_each_candidate(*leaver, [&](const Follower* follower) {
      const bool left_too = std::ranges::count(leavers, follower->pod) > 0;
      if (stranded == nullptr && !left_too && is_stranded(*follower)) stranded = follower->pod;
    });
  }
  return stranded;
}

bool Followers::is_stranded(const Follower& follower) {
  if (std::ranges::count(ledger_.pods_on(follower.node), follower.pod) == 0) return false;
  const Ledger::Mark before = ledger_.mark();
  ledger_.lift(*follower.pod, follower.node);
  const std::vector<Misfit> misfits = ledger_.fitter(*follower.pod).why_not(follower.node);
  ledger_.rollback(before);
  return std::ranges::any_of(
      misfits, [](const Misfit& misfit) { return std::holds_alternative<misfit::UnmatchedPodAffinity>(misfit); });
}

}  // namespace stepdown
