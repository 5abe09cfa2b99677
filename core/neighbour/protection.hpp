#pragma once

#include "core/model/calls.hpp"
#include "core/scaledown/assessment.hpp"

// The webhook annotates each build so that the neighbour leaves its node alone. A build ends by itself. A runner that
// gets no job does not, and would keep its node from being replaced for ever.

namespace stepdown {

// Sets or lifts the annotations that the pod's kProtectedAnnotation lists.
struct SetProtection {
  PodRef pod;
  bool on = false;
};

// A runner that has long had no job loses its protection until it takes one, and so does a pod with only sidecars left.
// `marked` are the pods that the webhook has protected.
[[nodiscard]] std::vector<SetProtection> plan_protection(std::span<const Pod* const> marked,
                                                         const NodeAssessor& assessor);

// For when no controller is left. A runner that is known to be idle may never end, and nor may a pod with only sidecars
// left. Any other pod may be at work, and keeps its protection.
[[nodiscard]] std::vector<SetProtection> lift_lasting_protection(const Objects& objects);

}  // namespace stepdown
