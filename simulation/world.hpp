#pragma once

#include <fmt/format.h>

#include "simulation/chance.hpp"
#include "simulation/clock.hpp"
#include "simulation/scenario.hpp"

namespace stepdown::simulation {

// Of a call, or of its reply.
inline constexpr Duration kMinOneWayTime = 100ms;

// Each is the most that it can be.
struct Lags {
  Duration api_latency{};
  Duration watch_lag{};
  Duration view_lag{};
  Duration bind_lag{};  // from the scheduler's choice of a node to the pod's being there
  Duration delete_time{};
};

// What every part of a run shares.
struct World {
  explicit World(const Scenario& played) : scenario(played), chance(played.seed) {}

  template <class... Args>
  void trace(fmt::format_string<Args...> format, Args&&... args) const {
    if (scenario.on_event) scenario.on_event(clock.now(), fmt::format(format, std::forward<Args>(args)...));
  }

  const Scenario& scenario;
  Clock clock{scenario.start};
  Chance chance;
  Lags lags;
  RunResult result;
  ScaleUpMemory saved_scale_up;                                       // in the status ConfigMap
  std::function<void(const Report&)> on_pass = [](const Report&) {};  // of the leader
};

}  // namespace stepdown::simulation
