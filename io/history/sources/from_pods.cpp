#include "io/history/sources/from_pods.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <set>

#include "core/model/error.hpp"
#include "io/codec/decode.hpp"
#include "io/codec/fields.hpp"
#include "io/history/sources/pod_names.hpp"
#include "io/kube/cache.hpp"
#include "io/log/log.hpp"
#include "io/os/clock.hpp"

namespace stepdown::history {
namespace {

constexpr int kTicksPerReport = 10;

// A pod that was evicted, or lost its node, may have no container that says when it ended.
std::optional<Time> finished_at(Json status) {
  std::optional<Time> last;
  for (const std::string_view list : {"initContainerStatuses", "containerStatuses"}) {
    for (const Json& container : status[list].items()) {
      last = std::max(last, decode_time(container["state"]["terminated"]["finishedAt"]));
    }
  }
  if (last) return last;
  for (const Json& condition : status["conditions"].items()) {
    last = std::max(last, decode_time(condition["lastTransitionTime"]));
  }
  return last;
}

// Every build that was ever shown to it. For any thread.
class BuildLog {
 public:
  // Gives the pod's uid.
  std::string note(Json object) {
    Pod pod = decode_pod(object);
    const bool finished = pod.finished();
    pod.phase = Phase::Running;  // a pod that has finished is no longer a build
    pod.work_ended = {};
    if (!is_build(pod) || pod.work->placeholder) return pod.uid.str();
    const std::optional<Time> end = finished ? finished_at(object["status"]) : std::nullopt;
    const std::scoped_lock lock{mutex_};
    Entry& entry = entries_[pod.uid.str()];
    entry.build = {.arrival = pod.created.time_since_epoch(),
                   .ns = pod.ns,
                   .job = pod.work->job,
                   .run = pod.ties.run,
                   .cpu = pod.spec->request.cpu + pod.traits->cpu_given_back,
                   .memory = pod.spec->request.memory + pod.traits->memory_given_back,
                   .oom_killed = pod.failure == Failure::OomKilled,
                   .project = project_of([labels = object["metadata"]["labels"]](std::string_view key) {
                     return std::optional{labels[key].text()};
                   }),
                   .node = pod.node};
    entry.started = pod.started;
    if (end) entry.ended = end;
    entry.finished = finished;
    entry.noted = wall_now();
    return pod.uid.str();
  }

  // A build that was deleted before it finished ended now.
  void end_all_but(const std::vector<std::shared_ptr<const std::string>>& uids, Time listed) {
    std::set<std::string_view> present;
    for (const auto& uid : uids) present.insert(*uid);
    const std::scoped_lock lock{mutex_};
    for (auto& [uid, entry] : entries_) {
      // One that was noted a moment ago may not have reached the cache.
      const bool gone = !entry.finished && !present.contains(uid) && listed - entry.noted > 1s;
      if (!entry.ended && gone) entry.ended = std::chrono::floor<std::chrono::seconds>(listed);
    }
  }

  [[nodiscard]] Gathered gathered() const {
    const std::scoped_lock lock{mutex_};
    Gathered all;
    for (const auto& [uid, entry] : entries_) {
      if (!entry.started || !entry.ended) continue;
      all.builds.push_back(entry.build);
      all.builds.back().duration = std::max(*entry.ended - *entry.started, Duration{});
    }
    all.unfinished = entries_.size() - all.builds.size();
    return all;
  }

 private:
  struct Entry {
    PastBuild build;
    std::optional<Time> started;
    std::optional<Time> ended;
    bool finished = false;
    Time noted;
  };

  mutable std::mutex mutex_;
  std::map<std::string, Entry> entries_;  // by uid
};

void follow_pods(const kube::Client& client, const kube::Resource& pods, Duration watch, const std::stop_token& stop,
                 BuildLog& builds) {
  const kube::Cache<std::string> uids{client, pods, [&](Json pod) { return builds.note(pod); }};
  log::info("watching pods for {}; Ctrl-C ends it early, and writes what was seen", format_duration(watch));
  const auto began = Steady::now();
  std::size_t reported = 0;
  for (int tick = 1; since(began) < watch && sleep_for(stop, std::min<Duration>(watch, 500ms)); ++tick) {
    if (uids.synced()) builds.end_all_but(uids.all(), wall_now());
    const std::size_t ended = tick % kTicksPerReport == 0 ? builds.gathered().builds.size() : reported;
    if (ended != reported) log::info("{} builds have ended", ended);
    reported = ended;
  }
}

}  // namespace

Gathered gather_from_pods(const kube::Client& client, const std::string& ns, Duration watch,
                          const std::stop_token& stop) {
  const kube::Resource pods = kube::resources::kPods.in(ns);
  BuildLog builds;
  // Also before a watch, which would try for ever where this says what is wrong.
  client.list(pods,
              [&](Json pod) {
                try {
                  builds.note(pod);
                } catch (const Error& error) {
                  log::warn("left out the pod {}: {}", pod["metadata"]["name"].text(), error.what());
                }
              },
              {stop});
  if (watch > 0s) follow_pods(client, pods, watch, stop, builds);
  Gathered gathered = builds.gathered();
  gathered.gaps.emplace_back("pods do not say what they used, nor which nodes were paid for; --prometheus does");
  if (watch == 0s) gathered.gaps.emplace_back("builds whose pods have been deleted are missing; --watch sees new ones");
  return gathered;
}

}  // namespace stepdown::history
