#pragma once

// Which nodes are due for replacement, and whether one may begin now.

#include <optional>
#include <vector>

#include "core/cluster/state.hpp"
#include "core/replace/policy.hpp"
#include "core/scaledown/replacement.hpp"

namespace stepdown {

struct DueNode {
  const Node* node = nullptr;
  ReplacementCause cause;
  std::optional<Time> began;  // as its taint says
};

// Those that have begun first, then by the urgency of their cause, then the oldest.
[[nodiscard]] std::vector<DueNode> due_for_replacement(const All<Node>& nodes, const ClusterState& cluster,
                                                       const Selector& managed, const ReplacementPolicy& policy,
                                                       Time now);

// Why this is no time to begin. One that has begun goes on regardless.
[[nodiscard]] std::optional<replacement::Postponed> reason_to_postpone(const DueNode& due, const ClusterState& cluster,
                                                                       const ReplacementPolicy& policy, Time now);

}  // namespace stepdown
