#include "core/engines/engines.hpp"
#include "core/engines/names.hpp"

namespace stepdown::engines {

std::optional<Work> woodpecker(const PodMetadata& pod) {
  const std::string run = pod.label("woodpecker-ci.org/task-uuid");
  if (run.empty()) return std::nullopt;
  const std::string repository = pod.label("woodpecker-ci.org/repo-full-name");
  const std::string workflow = pod.env("CI_WORKFLOW_NAME");
  const std::string kind = workflow.empty() ? repository : qualified(repository, workflow);
  return Work{.engine = Engine::Woodpecker,
              .role = Role::Build,
              .job = qualified(kind, pod.label("woodpecker-ci.org/step")),
              .run = run,
              .run_kind = kind};
}

}  // namespace stepdown::engines
