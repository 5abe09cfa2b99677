#pragma once

#include "core/model/pod.hpp"
#include "io/codec/json.hpp"

namespace stepdown {

// Fills in how far the pod has got. Its identity, spec, traits, work and time of creation are there already.
void add_pod_status(Json spec, Json status, Pod& pod);

}  // namespace stepdown
