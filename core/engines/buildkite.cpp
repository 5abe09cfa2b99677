#include "core/engines/engines.hpp"
#include "core/engines/names.hpp"

namespace stepdown::engines {

std::optional<Classification> buildkite(const PodMetadata& pod) {
  if (!pod.has_label("buildkite.com/job-uuid")) return std::nullopt;
  // Older releases of the stack lack the annotations, but give the containers the job's variables.
  const auto stated = [&](std::string_view annotation, std::string_view variable) {
    return pod.find_annotation(annotation) ? pod.annotation(annotation) : pod.env(variable);
  };
  const std::string pipeline = stated("buildkite.com/pipeline-slug", "BUILDKITE_PIPELINE_SLUG");
  const auto takes_turns = [](std::string_view name) { return name == "checkout" || name.starts_with("container-"); };
  return Classification{{.engine = Engine::Buildkite,
                         .role = Role::Build,
                         .job = qualified(pipeline, stated("buildkite.com/step-key", "BUILDKITE_STEP_KEY")),
                         .run_kind = pipeline,
                         .in_turn = containers_where(pod, takes_turns)},
                        {.run = pod.annotation("buildkite.com/build-url")}};
}

}  // namespace stepdown::engines
