#pragma once

// What each mode would give back on pods that are already running.

#include <cstddef>

#include "core/sizing/size.hpp"

namespace stepdown::sizing {

struct Savings {
  std::size_t pods = 0;           // that have steps
  std::size_t already_sized = 0;  // of those
  Resources requested;            // by those pods
  Resources share;                // given back; negative where requests would rise
  Resources peak;

  // Annotations that choose a mode are set aside, so that each column shows one mode.
  void add(Submission pod, const Limits& limits, Policy policy, const Context& context = {});
  Savings& operator+=(const Savings& other);
};

}  // namespace stepdown::sizing
