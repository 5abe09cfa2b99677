#pragma once

#include <span>
#include <vector>

#include "core/machine/catalog.hpp"
#include "core/scaleup/demand.hpp"

namespace stepdown {

// What to ask of a new pool for the pods that still wait: one wish for each set of labels, taints and number of GPUs,
// those with the most cpu behind them first.
[[nodiscard]] std::vector<PoolWish> wishes_of(std::span<Demand* const> demands);

}  // namespace stepdown
