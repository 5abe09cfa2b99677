#pragma once

#include "core/model/pod.hpp"
#include "io/codec/json.hpp"

namespace stepdown {

// `pod` has its namespace, name and labels, which terms and claims refer to.
[[nodiscard]] PodSpec decode_pod_spec(Json object, const Pod& pod);

}  // namespace stepdown
