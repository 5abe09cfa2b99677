#include "core/profiles/runner_jobs.hpp"

namespace stepdown {
namespace {

// A runner's pod can outlast its EphemeralRunner by its grace period.
constexpr Duration kRemembered = 10min;

}  // namespace

void RunnerJobs::observe(const Objects& objects, Time now) {
  for (const auto& runner : objects.runners) {
    Seen& seen = runners_[{runner->ns, runner->name}];
    if (seen.uid != runner->uid) seen = {runner->uid};
    seen.last = now;
    if (runner->has_job && !seen.job_began) seen.job_began = now;
  }
  std::erase_if(runners_, [&](const auto& each) { return now - each.second.last > kRemembered; });
}

const RunnerJobs::Seen* RunnerJobs::find(const Pod& pod) const {
  if (pod.ties.runner.empty()) return nullptr;
  const auto found = runners_.find({pod.ns, pod.ties.runner});
  return found != runners_.end() ? &found->second : nullptr;
}

bool RunnerJobs::is_idle(const Pod& pod) const {
  const Seen* seen = find(pod);
  return seen != nullptr && !seen->job_began;
}

std::optional<Time> RunnerJobs::job_began(const Pod& pod) const {
  const Seen* seen = find(pod);
  return seen != nullptr ? seen->job_began : std::nullopt;
}

}  // namespace stepdown
