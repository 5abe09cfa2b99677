#pragma once

#include <algorithm>

#include "core/model/placement.hpp"

namespace stepdown {

// Whether this is the term by which Tekton pins a task to its pipeline's affinity assistant.
[[nodiscard]] inline bool selects_affinity_assistant(const PodAffinityTerm& term) {
  static const Requirement assistant{"app.kubernetes.io/component", Operator::In, {"affinity-assistant"}};
  return term.selector && std::ranges::count(term.selector->requirements, assistant) > 0;
}

}  // namespace stepdown
