#pragma once

// A verdict for every node. One ledger is charged with the drains first, and then with the retirements.

#include <functional>
#include <span>
#include <vector>

#include "core/cluster/state.hpp"
#include "core/fit/ledger.hpp"
#include "core/headroom/headroom.hpp"
#include "core/profiles/learner.hpp"
#include "core/scaledown/memory.hpp"
#include "core/scaledown/verdict.hpp"

namespace stepdown {

// Takes out of the ledger the nodes that are being removed. `cluster` may be that of an earlier pass.
// Returns the pods of those nodes that will be made again.
[[nodiscard]] std::vector<const Pod*> remove_deleting_nodes(Ledger& ledger, const ClusterState& cluster,
                                                            const ScaleDownMemory& memory, const ClusterPolicy& policy,
                                                            Time now);

// Takes out of the ledger the pods that anything may preempt.
void lift_expendable_pods(Ledger& ledger, std::int32_t cutoff, Time now);

struct Situation {
  const Objects& objects;
  const ClusterState& cluster;
  const NodeHistory& history;
  const Learner& learner;
  std::span<const Pod* const> displaced;       // from remove_deleting_nodes
  std::span<const Pod* const> waiting_pinned;  // pending builds that wait for room on a particular node
  Time now;
  std::function<double(const Node&)> hourly_price;  // empty without a price table
  std::span<const Headroom> headroom;
};

// The ledger has had its leavers cleared and its pending pods charged.
// The verdicts are in name order, and their timers go into the memory.
[[nodiscard]] std::vector<NodeVerdict> judge_nodes(const Situation& situation, Ledger ledger, ScaleDownMemory& memory,
                                                   const ScaleDownPolicy& policy, const ClusterPolicy& cluster_policy);

}  // namespace stepdown
