#pragma once

#include <optional>

#include "core/model/time.hpp"

namespace stepdown {

// A time that timers can rely on, and that is still fit to compare with the cluster's timestamps. It starts at the
// wall clock's and runs with the monotonic clock. After a step of the wall clock it closes the gap by running up to 2%
// fast or slow, so no timer ends early or late by more than that.
class SteadyTime {
 public:
  // `monotonic` counts from any fixed start.
  [[nodiscard]] Time read(Duration monotonic, Time wall);

 private:
  std::optional<Time> start_;  // our time when `monotonic` was zero
  Duration corrected_at_{};
};

}  // namespace stepdown
