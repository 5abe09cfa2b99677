#pragma once

#include <span>
#include <vector>

#include "core/model/pod.hpp"
#include "io/codec/json.hpp"

namespace stepdown {

// `pod` has its namespace, name and labels, which terms and claims refer to.
[[nodiscard]] PodSpec decode_pod_spec(Json object, const Pod& pod);
// The required terms of a podAffinity or a podAntiAffinity.
[[nodiscard]] std::vector<PodAffinityTerm> decode_terms(Json affinity, const Pod& pod);
// The owner reference of the object's controller, if it has one.
[[nodiscard]] Json find_controller(Json metadata);
[[nodiscard]] Classification decode_work(Json object, std::span<const PodAffinityTerm> affinity);

}  // namespace stepdown
