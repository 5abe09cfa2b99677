#include "core/model/work.hpp"

namespace stepdown {

std::string_view name_of(Role role) {
  switch (role) {
    case Role::Build: return "build";
    case Role::Anchor: return "anchor";
    case Role::Follower: return "follower";
    case Role::Runner: return "runner";
    case Role::Service: return "service";
    case Role::None: break;
  }
  return "none";
}

std::string job_in_words(const Work& work, const Symbol& run) {
  if (work.job.empty() && run.empty()) return "";
  const bool is_known = work.engine != Engine::Job && work.engine != Engine::Annotated;
  std::string words = is_known ? fmt::format("{} ", name_of(work.engine)) : "";
  if (!work.job.empty()) words += fmt::format("job {:.200}{}", work.job, run.empty() ? "" : ", ");
  if (!run.empty()) words += fmt::format("run {:.200}", run);
  return words;
}

std::string with_job(std::string_view pod, std::string_view job) {
  return job.empty() ? std::string{pod} : fmt::format("{} ({})", pod, job);
}

}  // namespace stepdown
