#pragma once

// What can be said of one node by itself, before we ask where its pods would go.

#include <optional>
#include <span>
#include <vector>

#include "core/cluster/state.hpp"
#include "core/fit/ledger.hpp"
#include "core/scaledown/drain_rules.hpp"
#include "core/scaledown/hidden_work.hpp"
#include "core/scaledown/idle_runners.hpp"

namespace stepdown {

struct NodeAssessment {
  Utilization utilization;
  Duration wait{};  // from being spare to being removed

  // Why it cannot go now. Absent, it may go if its pods can move.
  std::optional<UnremovableReason> stays;
  // Whether it could go, for all that this assessment can tell, once its builds had ended.
  bool held_only_by_builds = false;

  std::vector<const Pod*> moved;
  std::vector<const Pod*> dropped;
  std::vector<const Pod*> builds;
  Duration age_of_builds{};  // summed
  std::vector<const Pod*> lost_builds;
  std::vector<BlockingPod> blockers;  // builds among them

  [[nodiscard]] std::vector<const Pod*> evictions() const;
};

// For one pass. It points into the Objects.
struct NodeAssessor {
  const Objects& objects;
  const ClusterState& cluster;
  const NodeHistory& history;
  const LocalWorkspaces& workspaces;
  const ScaleDownPolicy& policy;
  const ClusterPolicy& cluster_policy;
  Time now;

  mutable Budgets budgets{objects.budgets};  // a plan spends them
  DrainRules rules{objects.workloads, budgets, policy.drain, cluster_policy.expendable_priority_cutoff, now};
  IdleRunners idle_runners{objects};
  ServedBuilds served_builds{objects.pods};

  // The build's EphemeralRunner, if it is an idle runner that we may dismiss.
  [[nodiscard]] const Runner* dismissible(const Pod& build) const {
    return policy.dismiss_idle_runners ? idle_runners.find(build) : nullptr;
  }

  // What other pods and objects show of this one's work.
  [[nodiscard]] std::optional<BlockingPod> hidden_work_of(const Pod& pod) const;

  // `pods` are those on the node in the ledger, the ones that the plan has put there included. `nominated` are those
  // for which the scheduler has chosen it, and which it may bind without a second look.
  [[nodiscard]] NodeAssessment assess(const Node& node, std::span<const Pod* const> pods,
                                      std::span<const Pod* const> nominated) const;
  // The same for every node that is present, by NodeId, except that a busy node that no pod blocks lists none.
  [[nodiscard]] std::vector<NodeAssessment> assess_all(const Ledger& ledger) const;
};

}  // namespace stepdown
