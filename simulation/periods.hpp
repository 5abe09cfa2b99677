#pragma once

#include "simulation/cloud.hpp"

namespace stepdown::simulation {

// Runs the clock to the scenario's end, and notes how many nodes were paid for in each period.
void play_periods(World& world, Cloud& cloud);

}  // namespace stepdown::simulation
