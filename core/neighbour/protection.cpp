#include "core/neighbour/protection.hpp"

namespace stepdown {
namespace {

constexpr std::size_t kMaxLiftsPerPass = 20;
// An hour by default. Dismissing a runner cannot cost a job and this can, so that has its chance first.
constexpr int kUnneededTimesOfIdleness = 6;
constexpr Duration kLeastIdleness = 10s;

bool deserves_protection(const Pod& pod, const NodeAssessor& assessor) {
  const ScaleDownPolicy& policy = assessor.policy;
  if (pod.has_only_sidecars_left()) return assessor.now - pod.work_ended < policy.removal.linger_time;
  const bool is_runner = pod.work->role == Role::Runner || !pod.ties.runner.empty();
  if (!is_runner || !pod.started || assessor.idle_runners.has_job(pod)) return true;
  const Duration age = assessor.now - std::max(pod.created, *pod.started);
  if (assessor.idle_runners.is_known(pod))
    return age < std::max(kUnneededTimesOfIdleness * policy.unneeded_time, kLeastIdleness);
  // Nothing shows whether this one has a job, but no job runs for so long.
  return policy.drain.max_build_age == 0s || age < policy.drain.max_build_age;
}

}  // namespace

std::vector<SetProtection> plan_protection(std::span<const Pod* const> marked, const NodeAssessor& assessor) {
  std::vector<SetProtection> changes;
  for (const Pod* pod : marked) {
    const Protection protection = pod->traits->protection;
    if (pod->finished() || pod->terminating()) continue;
    const bool on = deserves_protection(*pod, assessor);
    if (on != (protection == Protection::On)) changes.push_back({PodRef::of(*pod), on});
  }
  std::ranges::sort(changes, {}, [](const SetProtection& each) { return std::tuple{!each.on, each.pod.uid}; });
  const std::size_t protected_again = std::ranges::count(changes, true, &SetProtection::on);
  changes.resize(std::min(changes.size(), protected_again + kMaxLiftsPerPass));
  return changes;
}

std::vector<SetProtection> lift_lasting_protection(const Objects& objects) {
  const IdleRunners runners{objects};
  std::vector<SetProtection> lifts;
  for (const PodPtr& pod : objects.pods) {
    if (pod->traits->protection != Protection::On || pod->finished() || pod->terminating()) continue;
    const bool is_idle = runners.is_known(*pod) && !runners.has_job(*pod);
    if (is_idle || pod->has_only_sidecars_left()) lifts.push_back({PodRef::of(*pod)});
  }
  return lifts;
}

}  // namespace stepdown
