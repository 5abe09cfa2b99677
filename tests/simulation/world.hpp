#pragma once

#include <fmt/format.h>

#include "tests/simulation/chance.hpp"
#include "tests/simulation/clock.hpp"
#include "tests/simulation/scenario.hpp"

namespace stepdown::simulation {

// What every part of a run shares.
struct World {
  explicit World(const Scenario& played) : scenario(played), chance(played.seed), faults(played.faults) {}

  void promise_broken(std::string_view how) {
    result.broken_promises.push_back(fmt::format("at {}: {}", format_duration(clock.now() - kNow), how));
  }

  const Scenario& scenario;
  Clock clock{kNow};
  Chance chance;
  Faults faults;
  RunResult result;
  Time last_write = kNow;  // by the autoscaler
};

}  // namespace stepdown::simulation
