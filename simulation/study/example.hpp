#pragma once

#include <vector>

#include "core/model/past_build.hpp"

namespace stepdown::simulation {

// Two generated working days of a small team, always the same: pull requests in office hours, and a nightly run.
[[nodiscard]] std::vector<PastBuild> example_history();

}  // namespace stepdown::simulation
