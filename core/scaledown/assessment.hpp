#pragma once

// What can be said of one node by itself, before we ask where its pods would go.

#include <optional>
#include <span>
#include <vector>

#include "core/cluster/state.hpp"
#include "core/fit/ledger.hpp"
#include "core/scaledown/drain_rules.hpp"
#include "core/scaledown/idle_runners.hpp"

namespace stepdown {

struct NodeAssessment {
  bool managed = false;
  Utilization utilization;
  Duration wait{};  // from being spare to being removed

  // Why it cannot go now. Absent, it may go if its pods can move.
  std::optional<UnremovableReason> stays;
  // Whether it could go, for all that this assessment can tell, once its builds had ended.
  bool held_only_by_builds = false;

  std::vector<const Pod*> moved;
  std::vector<const Pod*> dropped;
  std::vector<const Pod*> builds;
  std::vector<const Pod*> lost_builds;
  std::vector<BlockingPod> blockers;  // builds among them

  [[nodiscard]] std::vector<const Pod*> evictions() const;
};

struct NodeAssessor {
  const ClusterState& cluster;
  const NodeHistory& history;
  const DrainRules& rules;
  const IdleRunners& idle_runners;
  const ScaleDownPolicy& policy;
  const ClusterPolicy& cluster_policy;
  Time now;

  // `pods` are those on the node in the ledger, the ones that the plan has put there included. `nominated` are those
  // for which the scheduler has chosen it, and which it may bind without a second look.
  [[nodiscard]] NodeAssessment assess(const Node& node, std::span<const Pod* const> pods,
                                      std::span<const Pod* const> nominated) const;
  // The same for every node that is present, by NodeId, except that a busy node whose pods could all move lists none.
  // `pods` are those that the ledger was made from.
  [[nodiscard]] std::vector<NodeAssessment> assess_all(const All<Pod>& pods, const Ledger& ledger) const;
};

}  // namespace stepdown
