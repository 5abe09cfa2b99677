#pragma once

#include <span>

#include "core/cluster/state.hpp"
#include "core/fit/ledger.hpp"
#include "core/scaleup/memory.hpp"
#include "core/scaleup/plan.hpp"
#include "core/scaleup/policy.hpp"

namespace stepdown {

// Finds every waiting pod a place: on a present node, on one that is on its way, or on one that the plan buys.
//
// The nodes that are being deleted have been removed from the ledger, and `displaced` has those of their pods that
// will be made again. Afterwards the ledger has the same nodes, with the pods that fit them charged to them.
[[nodiscard]] ScaleUpPlan plan_scale_up(const Objects& objects, Ledger& ledger, const ClusterState& cluster,
                                        std::span<const Pod* const> displaced, ScaleUpMemory& memory,
                                        const ScaleUpPolicy& policy, const ClusterPolicy& cluster_policy, Time now);

}  // namespace stepdown
