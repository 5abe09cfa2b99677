#pragma once

#include <span>

#include "core/cluster/state.hpp"
#include "core/fit/ledger.hpp"
#include "core/scaleup/memory.hpp"
#include "core/scaleup/plan.hpp"
#include "core/scaleup/policy.hpp"

namespace stepdown {

// Finds every Need a place: on a present node, on one that is on its way, or on one that the plan buys.
//
// The nodes that are being deleted have been removed from the ledger. Afterwards it has the same nodes, with the
// Needs that fit them charged to them.
[[nodiscard]] ScaleUpPlan plan_scale_up(const Objects& objects, Ledger& ledger, const ClusterState& cluster,
                                        Needs needs, ScaleUpMemory& memory, const ScaleUpPolicy& policy,
                                        const ClusterPolicy& cluster_policy, Time now);

}  // namespace stepdown
