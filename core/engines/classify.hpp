#pragma once

#include <string_view>
#include <vector>

#include "core/engines/pod_metadata.hpp"
#include "core/model/work.hpp"

namespace stepdown {

// What the pod is to its engine. Annotations under stepdown.dev/ override what the engine's own labels say.
[[nodiscard]] Classification classify(const PodMetadata& pod);

// The labels whose mere presence marks some engine's pod. `./dev manifests` writes them into the chart.
[[nodiscard]] std::vector<std::string_view> marker_labels();

}  // namespace stepdown
