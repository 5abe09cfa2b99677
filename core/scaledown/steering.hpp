#pragma once

// The taints that steer new pods off spare nodes, and that hold their timers.
//
// The scheduler prefers the node with the fewest PreferNoSchedule taints. So when the open nodes are full, a build
// goes to the reserve, which has one, and not to a node that is about to go, which has both. One that is being replaced
// has a third. A sick node has one that is NoSchedule.

#include <optional>
#include <span>
#include <vector>

#include "core/cluster/node_edit.hpp"
#include "core/scaledown/policy.hpp"
#include "core/scaledown/verdict.hpp"

namespace stepdown {

struct Retaint {
  Symbol node;
  std::vector<TaintChange> changes;
  bool operator==(const Retaint&) const = default;
};

// Nodes that open come first. We set the soft taint only on the nodes of a provider's groups: elsewhere it is Cluster
// Autoscaler's, unless the node has left a group with ours on. With `lift_all`, no node keeps a taint of ours.
[[nodiscard]] std::vector<Retaint> plan_taints(std::span<const NodeVerdict> verdicts, const ScaleDownPolicy& policy,
                                               bool lift_all, Time now);

}  // namespace stepdown
