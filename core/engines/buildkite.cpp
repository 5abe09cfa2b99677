#include "core/engines/engines.hpp"
#include "core/engines/names.hpp"

namespace stepdown::engines {

std::optional<Work> buildkite(const PodMetadata& pod) {
  if (!pod.has_label("buildkite.com/job-uuid")) return std::nullopt;
  const std::string pipeline = pod.annotation("buildkite.com/pipeline-slug");
  const auto takes_turns = [](std::string_view name) { return name == "checkout" || name.starts_with("container-"); };
  return Work{.engine = Engine::Buildkite,
              .role = Role::Build,
              .job = qualified(pipeline, pod.annotation("buildkite.com/step-key")),
              .run = pod.annotation("buildkite.com/build-url"),
              .run_kind = pipeline,
              .in_turn = containers_where(pod, takes_turns)};
}

}  // namespace stepdown::engines
