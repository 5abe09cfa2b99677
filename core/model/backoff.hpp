#pragma once

#include "core/model/time.hpp"

namespace stepdown {

// Pauses that double while something keeps failing. The caller remembers the last pause, or counts the failures.
struct ExponentialBackoff {
  Duration first;
  Duration longest = Duration::max();

  [[nodiscard]] constexpr Duration after(Duration last) const { return last > longest / 2 ? longest : 2 * last; }

  [[nodiscard]] constexpr Duration doubled(int times) const {
    Duration pause = first;
    for (int i = 0; i < times; ++i) pause = after(pause);
    return pause;
  }
};

}  // namespace stepdown
