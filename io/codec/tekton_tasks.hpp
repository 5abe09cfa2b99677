#pragma once

// The parts that Tekton's Tasks and PipelineRuns have in common.

#include <vector>

#include "core/model/tekton.hpp"
#include "io/codec/json.hpp"

namespace stepdown {

// Refuses a list of over 500 tasks or steps, since a pass may look at each pair.
[[nodiscard]] std::vector<Json> tekton_items(Json list);

[[nodiscard]] Requirements decode_compute_resources(Json owner);
[[nodiscard]] std::vector<Container> decode_steps(Json list);
[[nodiscard]] Shared<tekton::TaskSpec> decode_task_spec(Json spec);

// The same text for a taskRef and for the ResolutionRequest that Tekton makes of it. No Task has such a name.
[[nodiscard]] Symbol resolver_reference(std::string_view resolver, Json params);

}  // namespace stepdown
