#pragma once

#include <algorithm>
#include <span>
#include <string_view>

#include "core/model/pod.hpp"

namespace stepdown {

// kube-scheduler as it comes, or one of GKE's profiles, which differ only in how they score.
[[nodiscard]] inline bool is_stock_scheduler(std::string_view name) {
  return name.empty() || name == "default-scheduler" || name == "gke.io/default-scheduler" ||
         name == "gke.io/optimize-utilization-scheduler";
}

// Whether the pod's scheduler applies the filters that we model.
// `others` are the schedulers that the user says the same of.
[[nodiscard]] inline bool has_default_filters(const PodSpec& spec, std::span<const Symbol> others = {}) {
  return is_stock_scheduler(spec.scheduler.str()) || std::ranges::count(others, spec.scheduler) > 0;
}

}  // namespace stepdown
