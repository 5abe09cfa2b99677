#include "core/engines/engines.hpp"
#include "core/engines/names.hpp"

namespace stepdown::engines {

std::optional<Work> gitlab(const PodMetadata& pod) {
  if (!pod.has_label("job.runner.gitlab.com/pod")) return std::nullopt;
  return Work{
      .engine = Engine::GitLab,
      .role = Role::Build,
      .job = qualified(pod.label("project.runner.gitlab.com/id"), pod.annotation("job.runner.gitlab.com/name")),
      .run = pod.annotation("job.runner.gitlab.com/id"),
      .in_turn = containers_where(pod, [](std::string_view name) { return name == "build" || name == "helper"; })};
}

}  // namespace stepdown::engines
