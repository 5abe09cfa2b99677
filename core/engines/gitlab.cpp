#include "core/engines/engines.hpp"
#include "core/engines/names.hpp"

namespace stepdown::engines {

std::optional<Classification> gitlab(const PodMetadata& pod) {
  constexpr std::string_view kProject = "project.runner.gitlab.com/id";
  // Before 17.9 the runner wrote only annotations.
  if (!pod.has_label("job.runner.gitlab.com/pod") && !pod.find_annotation("job.runner.gitlab.com/id"))
    return std::nullopt;
  return Classification{
      {.engine = Engine::GitLab,
       .role = Role::Build,
       .job = qualified(pod.has_label(kProject) ? pod.label(kProject) : pod.annotation(kProject),
                        pod.annotation("job.runner.gitlab.com/name")),
       .in_turn = containers_where(pod, [](std::string_view name) { return name == "build" || name == "helper"; })},
      {.run = pod.annotation("job.runner.gitlab.com/id")}};
}

}  // namespace stepdown::engines
