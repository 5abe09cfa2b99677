#pragma once

#include "simulation/chance.hpp"
#include "tests/simulation/test_scenario.hpp"

namespace stepdown::simulation {

enum class Shape : std::uint8_t { Steady, Tides, Bursts };

struct Traffic {
  Shape shape = Shape::Steady;
  Duration mean_gap = 1min;     // between arrivals, at the quietest
  Duration median_task = 6min;  // a few take ten times as long
  int max_cores = 6;
  double pipelines = 0;  // shares of the arrivals
  double tolerant = 0;
  double runners = 0;
  double urgent = 0;  // of a higher priority
};

[[nodiscard]] std::vector<Arrival> arrivals(const Traffic& traffic, Duration length, Chance& chance);

// One group, the default flags, and nothing that fails: for comparing costs.
[[nodiscard]] TestScenario calm_scenario(std::uint64_t seed, Duration length, const Traffic& traffic);

}  // namespace stepdown::simulation
