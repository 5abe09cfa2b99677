#include "core/scaledown/affinity_dependents.hpp"

#include <algorithm>

namespace stepdown {

void AffinityDependents::note(const Pod& pod, NodeId node) {
  const std::vector<PodAffinityTerm>& terms = pod.spec->affinity;
  // One that shares its leader's host is placed afresh with it. Only pods that really move need a place that holds.
  if (terms.empty() || std::ranges::count(terms, kHostnameLabel, &PodAffinityTerm::topology_key) > 0) return;
  if (pod.node.empty() || is_build(pod)) return;
  const Dependent& dependent = all_.emplace_back(Dependent{&pod, node, PodQuery{terms}});
  by_leader_.add(dependent.leaders, &dependent);
}

const Pod* AffinityDependents::stranded_by(std::span<const Pod* const> leaving_pods) {
  const Pod* stranded = nullptr;
  for (const Pod* leaving_pod : leaving_pods) {
    by_leader_.for_each_candidate(*leaving_pod, [&](const Dependent* dependent) {
      const bool left_too = std::ranges::count(leaving_pods, dependent->pod) > 0;
      if (stranded == nullptr && !left_too && is_stranded(*dependent)) stranded = dependent->pod;
    });
  }
  return stranded;
}

bool AffinityDependents::is_stranded(const Dependent& dependent) {
  if (std::ranges::count(ledger_.pods_on(dependent.node), dependent.pod) == 0) return false;
  const Ledger::Mark before = ledger_.mark();
  ledger_.lift(*dependent.pod, dependent.node);
  const std::vector<FilterFailure> failures = ledger_.fitter(*dependent.pod).why_not(dependent.node);
  ledger_.rollback(before);
  return std::ranges::any_of(failures, [](const FilterFailure& failure) {
    return std::holds_alternative<filter::UnmatchedPodAffinity>(failure);
  });
}

}  // namespace stepdown
