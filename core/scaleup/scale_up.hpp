#pragma once

#include <span>

#include "core/cluster/state.hpp"
#include "core/fit/ledger.hpp"
#include "core/scaleup/candidate.hpp"
#include "core/scaleup/memory.hpp"
#include "core/scaleup/plan.hpp"
#include "core/scaleup/policy.hpp"

namespace stepdown {

// Each of the cluster's groups, with what its next node would be like. The ledger has only real pods so far.
[[nodiscard]] std::vector<Candidate> survey_groups(const Objects& objects, const Ledger& ledger,
                                                   const ClusterState& cluster, ScaleUpMemory& memory,
                                                   const ScaleUpPolicy& policy, const ClusterPolicy& cluster_policy,
                                                   Time now);

// Finds every Need a place: on a present node, on one that is on its way, or on one that the plan buys.
//
// The nodes that are being deleted have been removed from the ledger. Afterwards it has the same nodes, with the
// Needs that fit them charged to them.
[[nodiscard]] ScaleUpPlan plan_scale_up(const Objects& objects, Ledger& ledger, const ClusterState& cluster,
                                        std::vector<Candidate> groups, Needs needs, ScaleUpMemory& memory,
                                        const ScaleUpPolicy& policy, const ClusterPolicy& cluster_policy, Time now);

}  // namespace stepdown
