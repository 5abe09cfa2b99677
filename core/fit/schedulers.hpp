#pragma once

#include <algorithm>
#include <span>
#include <string>

#include "core/model/pod.hpp"

namespace stepdown {

// Whether the pod's scheduler applies the filters that we model. GKE's profiles differ only in how they score.
// `others` are the schedulers that the user says the same of.
[[nodiscard]] inline bool has_default_filters(const PodSpec& spec, std::span<const Symbol> others = {}) {
  const std::string& name = spec.scheduler.str();
  return name.empty() || name == "gke.io/default-scheduler" || name == "gke.io/optimize-utilization-scheduler" ||
         std::ranges::count(others, spec.scheduler) > 0;
}

}  // namespace stepdown
