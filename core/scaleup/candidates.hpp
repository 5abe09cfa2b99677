#pragma once

// Which groups are in the running, and for which pods.

#include <span>
#include <vector>

#include "core/scaleup/candidate.hpp"
#include "core/scaleup/templates.hpp"

namespace stepdown {

// One for each of the cluster's groups, in the same order.
[[nodiscard]] std::vector<Candidate> existing_candidates(const ClusterState& cluster, const TemplateMaker& templates,
                                                         ScaleUpMemory& memory, const ScaleUpPolicy& policy);

// Appends the groups that the provider could create for these pod groups.
void propose_candidates(std::vector<Candidate>& candidates, std::span<PodGroup* const> pod_groups, Ledger& ledger,
                        const ClusterState& cluster, const TemplateMaker& templates, const ScaleUpPolicy& policy,
                        Time now);

// Fills in Candidate::suited and Candidate::has_failed.
void match_pod_groups(std::span<Candidate> candidates, std::span<PodGroup* const> pod_groups, Ledger& ledger);

}  // namespace stepdown
