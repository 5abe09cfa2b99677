#pragma once

#include <vector>

#include "core/cluster/state.hpp"

namespace stepdown {

// Commands that clear away what will never be a node: instances that failed or never registered, target that no
// instance fills, and auto-provisioned groups that stand empty. None of them touches an instance that has a Node.
[[nodiscard]] std::vector<CloudCommand> plan_upkeep(const ClusterState& cluster, ClusterMemory& memory,
                                                    const ClusterPolicy& policy, Time now);

}  // namespace stepdown
