#pragma once

#include <string>

#include "core/model/quantity.hpp"
#include "core/model/symbol.hpp"
#include "core/model/time.hpp"

namespace stepdown {

// One reading of metrics.k8s.io, summed over a pod's containers.
struct PodUsage {
  Symbol ns;
  std::string name;
  Time at;
  Quantity cpu;     // the mean over the last few seconds
  Quantity memory;  // the working set
};

}  // namespace stepdown
