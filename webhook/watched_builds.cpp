#include "webhook/watched_builds.hpp"

#include "io/kube/objects.hpp"
#include "io/os/clock.hpp"

namespace stepdown::webhook {
namespace {

// After this long without news, a build may have ended, and the guard would hold up a drain for nothing.
constexpr Duration kMaxPodStaleness = 1min;
// After this long, a runner that seems idle may have a job.
constexpr Duration kMaxRunnerStaleness = 5s;

AnyObject decode_next_runner(Json runner, const AnyObject& previous) {
  const auto* before = static_cast<const GuardedRunner*>(previous.get());
  return std::make_shared<const GuardedRunner>(decode_guarded_runner(runner, before, wall_now()));
}

}  // namespace

WatchedBuilds::RunnerCache::RunnerCache(const kube::Client& client)
    : AnyCache(client, kube::resource_of(kind_named("EphemeralRunner")).as_optional(), decode_next_runner, {}, {}) {}

std::shared_ptr<const GuardedRunner> WatchedBuilds::RunnerCache::find(std::string_view ns,
                                                                      std::string_view name) const {
  auto runner = std::static_pointer_cast<const GuardedRunner>(find_any(ns, name));
  // A runner has only one job, so old news of that still holds.
  return runner && (runner->job_started || staleness() <= kMaxRunnerStaleness) ? runner : nullptr;
}

WatchedBuilds::WatchedBuilds(const kube::Client& client)
    : pods_(client, kube::resources::kUnfinishedPods.as_optional(), decode_guarded_pod), runners_(client) {}

std::optional<RunningWork> WatchedBuilds::find(std::string_view ns, std::string_view name) const {
  const auto pod = pods_.staleness() <= kMaxPodStaleness ? pods_.find(ns, name) : nullptr;
  if (!pod) return std::nullopt;
  const auto runner = pod->runner.empty() ? nullptr : runners_.find(ns, pod->runner.str());
  const std::optional<Time> started = work_started(*pod, runner.get(), [this] { return pods_.all(); });
  return started ? std::optional{RunningWork{pod->uid, *started}} : std::nullopt;
}

std::string WatchedBuilds::unreadiness() const {
  if (const kube::CacheHealth pods = pods_.health(); !pods.synced && !pods.missing) {
    return fmt::format("pods are not listed yet{}{}", pods.fault.empty() ? "" : ": ", pods.fault);
  }
  // The guard can do without runners, so a list of them that fails must not stop sizing.
  const kube::CacheHealth runners = runners_.health();
  return runners.synced || !runners.fault.empty() ? "" : "ephemeralrunners are not listed yet";
}

}  // namespace stepdown::webhook
