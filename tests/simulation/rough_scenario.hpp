#pragma once

#include <string>
#include <vector>

#include "tests/simulation/test_scenario.hpp"

namespace stepdown::simulation {

// What `stepdown controller` makes of these flags, for a real cloud.
[[nodiscard]] Policy policy_from_flags(std::vector<std::string> flags, std::string_view provider = "clusterapi");

// A small cluster with random groups, flags, traffic and faults.
[[nodiscard]] TestScenario rough_scenario(std::uint64_t seed, Duration length);

}  // namespace stepdown::simulation
