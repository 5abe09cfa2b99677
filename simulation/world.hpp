#pragma once

#include <fmt/format.h>

#include "simulation/chance.hpp"
#include "simulation/clock.hpp"
#include "simulation/scenario.hpp"

namespace stepdown::simulation {

// Of a call, or of its reply.
inline constexpr Duration kMinOneWayTime = 100ms;

// What every part of a run shares.
struct World {
  explicit World(const Scenario& played) : scenario(played), chance(played.seed), faults(played.faults) {}

  void promise_broken(std::string_view how) {
    result.broken_promises.push_back(fmt::format("at {}: {}", format_duration(clock.now() - scenario.start), how));
  }

  template <class... Args>
  void trace(fmt::format_string<Args...> format, Args&&... args) const {
    if (scenario.on_event) scenario.on_event(clock.now(), fmt::format(format, std::forward<Args>(args)...));
  }

  void excuse(Excuse why) { ++result.excuses[why]; }

  // A launch, a call or a node has failed, and goes on failing for so long.
  void note_cloud_fault(Duration length = {}) { faulty_until = std::max(faulty_until, clock.now() + length); }

  const Scenario& scenario;
  Clock clock{scenario.start};
  Chance chance;
  Faults faults;
  RunResult result;
  ScaleUpMemory saved_scale_up;      // in the status ConfigMap
  Time last_write = scenario.start;  // by the controller
  Time last_build = scenario.start;
  Time last_leading_pass = scenario.start;
  Time last_acting_pass = scenario.start;  // that was not halted
  Time faulty_until;
  Time clock_wrong_until;

  int nodes_made_sick = 0;
};

}  // namespace stepdown::simulation
