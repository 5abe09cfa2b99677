#include "core/engines/engines.hpp"

namespace stepdown::engines {
namespace {

// "job/team/job/app/17/" is a run of "job/team/job/app".
std::string_view job_of_run(std::string_view url) {
  if (url.ends_with('/')) url.remove_suffix(1);
  return url.substr(0, url.rfind('/'));
}

}  // namespace

std::optional<Work> jenkins(const PodMetadata& pod) {
  if (!pod.has_label("jenkins/label")) return std::nullopt;
  const std::string run = pod.annotation("runUrl");
  // An agent of a static template names no job, but the template's label recurs.
  const Symbol recurring = run.empty() ? Symbol{pod.label("jenkins/label")} : Symbol{job_of_run(run)};
  return Work{.engine = Engine::Jenkins, .role = Role::Build, .job = recurring, .run = run};
}

}  // namespace stepdown::engines
