#include "webhook/guarded_work.hpp"

#include <algorithm>

#include "io/codec/decode.hpp"
#include "io/codec/fields.hpp"

namespace stepdown::webhook {
namespace {

using PodKind = GuardedPod::Kind;

PodKind kind_of(const Pod& pod) {
  const Work& work = *pod.work;
  if (pod.terminating() || pod.has_only_sidecars_left()) return PodKind::Other;
  if (work.placeholder) return PodKind::Placeholder;
  if (work.engine != Engine::Arc && work.engine != Engine::ArcLegacy) {
    return work.role == Role::Follower ? PodKind::Follower : PodKind::Other;
  }
  if (work.role == Role::Runner || work.role == Role::Anchor)
    return pod.node.empty() ? PodKind::Other : PodKind::Runner;
  return work.role == Role::Service ? PodKind::Other : PodKind::JobPod;
}

// ARC records no time for a job, but the API server notes when the listener wrote it.
std::optional<Time> time_of_job_fields(Json runner) {
  for (const Json entry : runner["metadata"]["managedFields"].items()) {
    const Json status = entry["fieldsV1"]["f:status"];
    if (status["f:jobId"] || status["f:jobRequestId"]) return decode_time(entry["time"]);
  }
  return std::nullopt;
}

// A placeholder matters for as long as any of its followers is protected.
std::optional<Time> newest_follower(const GuardedPod& placeholder, const GuardedPods& pods) {
  std::optional<Time> newest;
  for (const auto& pod : pods) {
    if (pod->kind == PodKind::Follower && pod->is_build && pod->tie == placeholder.tie && pod->ns == placeholder.ns) {
      newest = std::max(pod->started, newest.value_or(pod->started));
    }
  }
  return newest;
}

std::optional<Time> start_of_job(const GuardedPod& runner_pod, const GuardedRunner* runner, const GuardedPods& pods) {
  std::optional<Time> first = runner != nullptr ? runner->job_started : std::nullopt;
  for (const auto& pod : pods) {
    if (pod->kind == PodKind::JobPod && pod->tie == runner_pod.tie && pod->ns == runner_pod.ns) {
      first = std::min(pod->started, first.value_or(pod->started));
    }
  }
  return first;
}

}  // namespace

GuardedPod decode_guarded_pod(Json pod) {
  const Pod decoded = decode_pod_leniently(pod);
  const PodKind kind = kind_of(decoded);
  const bool is_of_runner = kind == PodKind::Runner || kind == PodKind::JobPod;
  return {.uid = decoded.uid.str(),
          .ns = decoded.ns,
          .kind = kind,
          .tie = is_of_runner ? decoded.ties.run : decoded.ties.anchor,
          .runner = decoded.ties.runner,
          .started = decoded.running_since(),
          .is_build = is_build(decoded) && !decoded.node.empty() && !decoded.terminating()};
}

GuardedRunner decode_guarded_runner(Json runner, const GuardedRunner* previous, Time now) {
  const Runner decoded = decode_runner(runner);
  if (!decoded.has_job) return {decoded.uid.str()};
  if (previous != nullptr && previous->uid == decoded.uid.str() && previous->job_started) return *previous;
  return {decoded.uid.str(), std::min(now, time_of_job_fields(runner).value_or(now))};
}

std::optional<Time> work_started(const GuardedPod& pod, const GuardedRunner* runner,
                                 const std::function<GuardedPods()>& all_pods) {
  if (pod.kind == PodKind::Runner) {
    // A job counts whatever the runner's template says. Without its EphemeralRunner, a runner may have one unseen.
    const std::optional<Time> job = start_of_job(pod, runner, all_pods());
    if (job || runner != nullptr) return job;
  }
  if (!pod.is_build) return std::nullopt;
  return pod.kind == PodKind::Placeholder ? newest_follower(pod, all_pods()) : pod.started;
}

}  // namespace stepdown::webhook
