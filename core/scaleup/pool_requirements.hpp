#pragma once

#include <span>
#include <vector>

#include "core/machine/catalog.hpp"
#include "core/scaleup/pod_group.hpp"

namespace stepdown {

// What to ask of a new pool for the pods that still wait: one set of requirements for each set of labels, taints and
// number of GPUs, those with the most cpu behind them first.
[[nodiscard]] std::vector<PoolRequirements> pool_requirements_of(std::span<PodGroup* const> pod_groups);

}  // namespace stepdown
