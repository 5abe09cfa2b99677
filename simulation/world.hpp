#pragma once

#include <fmt/format.h>

#include "simulation/chance.hpp"
#include "simulation/clock.hpp"
#include "simulation/scenario.hpp"

namespace stepdown::simulation {

inline constexpr Time kStart{1'800'000'000s};
// Of a call, or of its reply.
inline constexpr Duration kMinOneWayTime = 100ms;

// What every part of a run shares.
struct World {
  explicit World(const Scenario& played) : scenario(played), chance(played.seed), faults(played.faults) {}

  void promise_broken(std::string_view how) {
    result.broken_promises.push_back(fmt::format("at {}: {}", format_duration(clock.now() - kStart), how));
  }

  const Scenario& scenario;
  Clock clock{kStart};
  Chance chance;
  Faults faults;
  RunResult result;
  ScaleUpMemory saved_scale_up;  // in the status ConfigMap
  Time last_write = kStart;      // by the controller
  Time last_build = kStart;
  Time last_leading_pass = kStart;
};

}  // namespace stepdown::simulation
