#pragma once

#include "core/sizing/size.hpp"
#include "tests/unit/support/print.hpp"

namespace stepdown::sizing {

inline Limits limits_of(const std::vector<LimitRange>& ranges) {
  Limits limits;
  for (const LimitRange& range : ranges) limits.add(range);
  return limits;
}

// The pod as the API server hands it to a webhook.
inline Submission submitted(const PodContainers& typed, const Limits& limits) {
  Submission pod{.spec = typed, .sent = typed};
  apply_defaults(pod.spec, limits);
  return pod;
}

}  // namespace stepdown::sizing
