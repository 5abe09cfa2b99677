#include "core/scaledown/idle_runners.hpp"

#include <algorithm>

namespace stepdown {
namespace {

// Each one makes ARC call GitHub, and leaves its scale set a runner short for up to a minute.
constexpr std::size_t kMaxDismissalsPerPass = 10;
// In unneeded times: an hour by default.
constexpr int kLateRunnerPatience = 6;

// A runner that came to a node that was already spare had nowhere better to go, and nor would its replacement. So it
// is left for longer, and each time for at least as long as the node had been spare when it came.
Time dismissal_time(const Pod& pod, const verdict::Retiring& retiring) {
  const Duration late_by = pod.created - retiring.since;
  if (late_by <= 0s) return retiring.due;
  return pod.created + std::max(late_by, kLateRunnerPatience * (retiring.due - retiring.since));
}

}  // namespace

IdleRunners::IdleRunners(const Objects& objects) {
  if (objects.runners.empty()) return;
  for (const auto& runner : objects.runners) by_uid_.emplace(runner->uid, runner.get());
  for (const PodPtr& pod : objects.pods) {
    if (pod->work->engine == Engine::Arc && pod->ties.runner.empty() && !pod->ties.run.empty() && !pod->finished()) {
      with_job_pods_.insert(fmt::format("{}/{}", pod->ns, pod->ties.run));
    }
  }
}

const Runner* IdleRunners::runner_of(const Pod& pod) const {
  if (by_uid_.empty() || pod.ties.runner.empty() || !pod.traits->controller) return nullptr;
  const auto found = by_uid_.find(pod.traits->controller->uid);
  if (found == by_uid_.end()) return nullptr;
  const Runner& runner = *found->second;
  return runner.ns == pod.ns && runner.name == pod.ties.runner ? &runner : nullptr;
}

const Runner* IdleRunners::find(const Pod& pod) const {
  const Runner* runner = runner_of(pod);
  if (runner == nullptr || runner->has_job || runner->terminating || !runner->safe_to_delete) return nullptr;
  return pod.terminating() || with_job_pods_.contains(pod.key()) ? nullptr : runner;
}

bool IdleRunners::has_job(const Pod& pod) const {
  const Runner* runner = runner_of(pod);
  return runner != nullptr && (runner->has_job || with_job_pods_.contains(pod.key()));
}

bool IdleRunners::is_idle_or_dismissed(const Pod& pod) const {
  const Runner* runner = runner_of(pod);
  return runner != nullptr && (runner->terminating || find(pod) != nullptr);
}

std::vector<DismissRunner> plan_dismissals(std::span<const NodeVerdict> verdicts, Time now) {
  std::vector<DismissRunner> dismissals;
  for (const NodeVerdict& judged : verdicts) {
    const auto* retiring = judged.as<verdict::Retiring>();
    if (retiring == nullptr) continue;
    for (const IdleRunner& idle : retiring->idle_runners) {
      if (dismissals.size() < kMaxDismissalsPerPass && dismissal_time(*idle.pod, *retiring) <= now) {
        dismissals.push_back({*idle.runner, judged.node->name});
      }
    }
  }
  return dismissals;
}

}  // namespace stepdown
