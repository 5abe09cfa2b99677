#pragma once

#include <optional>

#include "core/model/quantity.hpp"
#include "core/model/symbol.hpp"
#include "core/model/time.hpp"

namespace stepdown {

// A row of a build history.
struct PastBuild {
  Duration arrival{};  // from any start; from 1970 if the history has dates
  std::optional<Duration> duration;
  Symbol ns;  // the names may be empty
  Symbol job;
  Symbol run;
  Quantity cpu;  // what its author requested; zero if nothing
  Quantity memory;
  std::optional<Quantity> cpu_used;  // the mean
  std::optional<Quantity> memory_peak;
  bool oom_killed = false;
  bool operator==(const PastBuild&) const = default;
};

}  // namespace stepdown
