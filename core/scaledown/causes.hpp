#pragma once

// What makes a node leave though the cluster cannot spare it. A new cause goes here.

#include "core/cluster/state.hpp"
#include "core/scaledown/departure.hpp"
#include "core/scaledown/replacement_policy.hpp"

namespace stepdown {

// The most urgent that the node has. The stage is for the caller to set.
[[nodiscard]] std::optional<Departure> cause_to_leave(const Node& node, const ClusterState& cluster,
                                                      const ClusterPolicy& cluster_policy,
                                                      const ReplacementPolicy& policy, Time now);

// Why this is no time to begin. One that has begun goes on regardless.
[[nodiscard]] std::optional<departure::Postponed> reason_to_postpone(DepartureCause cause, const GroupState* group,
                                                                     const ReplacementPolicy& policy, Time now);

}  // namespace stepdown
