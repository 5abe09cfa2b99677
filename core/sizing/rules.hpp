#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "core/model/submission.hpp"
#include "core/sizing/limits.hpp"
#include "core/sizing/policy.hpp"

namespace stepdown::sizing {

struct Change {
  bool init;  // which list `index` is in: spec.initContainers or spec.containers
  std::size_t index;
  Symbol resource;
  bool of_limit;  // else of the request
  std::optional<Quantity> before;
  Quantity after;
  Rule rule;  // the last that moved the value
};

// Applies the rules for one resource to `sized`, which starts as pod.spec. The result may still be inadmissible.
[[nodiscard]] std::vector<Change> apply_rules(const Submission& pod, const Limits& limits, const Policy& policy,
                                              const Symbol& resource, PodContainers& sized);

}  // namespace stepdown::sizing
