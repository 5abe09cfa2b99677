#pragma once

// Small clusters in which every filter gets to matter. Names and values come from short lists, so that they collide.

#include <cstdint>
#include <string>

#include "simulation/chance.hpp"
#include "tests/unit/support/builders.hpp"

namespace stepdown {

using Dice = simulation::Chance;

[[nodiscard]] NodeBuilder random_node(Dice& dice, const Symbol& name);
// Pending. Its namespace and claims are among those of every random cluster, or missing on purpose.
[[nodiscard]] PodBuilder random_pod(Dice& dice, const std::string& name);
// Nodes n0, n1, ..., storage, budgets, and workloads and builds whose pods were bound one by one where they fitted.
// The pods that fitted nowhere are pending.
[[nodiscard]] Objects random_cluster(Dice& dice);

// 1, 2, ... `usual`, or as many as $SEEDS says.
[[nodiscard]] std::vector<std::uint64_t> seeds(int usual);

}  // namespace stepdown
