#pragma once

#include <chrono>
#include <stop_token>

#include "core/model/time.hpp"

namespace stepdown {

// For deadlines and ages, which must not jump when the wall clock is set.
using Steady = std::chrono::steady_clock;

[[nodiscard]] inline Time wall_now() { return std::chrono::floor<Duration>(std::chrono::system_clock::now()); }
// The date for timers and for whatever they are compared with: a step of the wall clock does not move it.
[[nodiscard]] Time steady_now();

[[nodiscard]] inline Duration since(Steady::time_point start) {
  return std::chrono::floor<Duration>(Steady::now() - start);
}

// False if it was stopped.
bool sleep_for(const std::stop_token& stop, Duration duration);

// A random time from `least` to twice that, so that clients do not all come back at once.
[[nodiscard]] Duration jittered(Duration least);

}  // namespace stepdown
