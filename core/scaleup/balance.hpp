#pragma once

#include <span>

#include "core/scaleup/candidate.hpp"

namespace stepdown {

[[nodiscard]] bool are_similar(const NodeTemplate& a, const NodeTemplate& b, const BalancePolicy& policy);

// Fills in Candidate::similar. A group that has failed these pods shares in the growth only of others that have.
void find_similar_groups(std::span<Candidate> groups, const BalancePolicy& policy);

}  // namespace stepdown
