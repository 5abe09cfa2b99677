#pragma once

#include "core/engines/pod_metadata.hpp"
#include "core/model/work.hpp"

namespace stepdown {

// What the pod is to its engine. Annotations under stepdown.dev/ override what the engine's own labels say.
[[nodiscard]] Work classify(const PodMetadata& pod);

}  // namespace stepdown
