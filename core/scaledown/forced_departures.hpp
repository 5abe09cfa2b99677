#pragma once

// The nodes that leave whether or not the cluster can spare them. They are chosen before scale-up, which is asked for
// room for their work. Afterwards judge_nodes gives them their verdicts, with every other node.

#include "core/demand/need.hpp"
#include "core/scaledown/assessment.hpp"
#include "core/scaledown/removal.hpp"
#include "core/scaledown/replacement_policy.hpp"

namespace stepdown {

struct ForcedDeparture {
  NodeId node = 0;
  Departure departure;
  std::optional<NodeAssessment> assessment;  // if it is under way, and its removal has not begun
  Needs needs;
  All<Pod> next_builds;  // the Needs point at these
};

// Those that have begun come first, then the most urgent, then the oldest. `halt` says why no node leaves now.
[[nodiscard]] std::vector<ForcedDeparture> plan_forced_departures(const NodeAssessor& assessor, Ledger& ledger,
                                                                  const ReplacementPolicy& policy,
                                                                  std::optional<std::string_view> halt);

// Marks the nodes that are under way, lifts their displaced pods, and notes the size that each group needs meanwhile.
void make_way_for(std::span<const ForcedDeparture> departures, ClusterState& cluster, Ledger& ledger,
                  const ClusterPolicy& cluster_policy, int min_nodes);

// The builds that a sick node has failed to start for long, and whose controllers will make them again. They need not
// wait until the node's other builds have ended.
[[nodiscard]] std::vector<Eviction> stalled_builds(std::span<const ForcedDeparture> departures,
                                                   const NodeAssessor& assessor, const Ledger& ledger);

// A budget need not pay for all of the node's pods at once: a removal evicts each as soon as it may.
[[nodiscard]] std::vector<BlockingPod> pods_without_budget(const NodeAssessment& assessment, Budgets& budgets);

}  // namespace stepdown
