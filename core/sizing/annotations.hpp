#pragma once

// The two annotations that sizing leaves on a pod.

#include <string_view>

#include "core/sizing/size.hpp"

namespace stepdown::sizing {

// Sets both from the sizing's changes, or neither if the pod's own annotations leave no room.
void annotate(Sizing& sizing, const Submission& pod, const Policy& policy);

// Whether this is a second call for a pod that we have sized.
[[nodiscard]] bool already_sized(const Submission& pod, const Policy& policy);

// Whether the API server would refuse the pod's annotations, but not without ours.
[[nodiscard]] bool overflows_annotations(const Submission& pod);

}  // namespace stepdown::sizing
