#include "controller/disruptions.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "core/cluster/marks.hpp"
#include "io/codec/pod_status.hpp"

namespace stepdown {
namespace {

// Passes stop while a watch is stale, and nothing is taken meanwhile.
constexpr std::size_t kMaxUntaken = 10'000;

// The watch of failed pods may tell of a build well after the other one has dropped it.
constexpr Duration kMemoryOfReports = 10min;

DisruptionCause cause_of(std::string_view reason) {
  if (reason == "EvictionByEvictionAPI" || reason == "TerminationByKubelet") return DisruptionCause::Evicted;
  return reason.starts_with("PreemptionBy") ? DisruptionCause::Preempted : DisruptionCause::NodeLost;
}

bool was_refused(Json status) {
  constexpr auto kReasons =
      std::to_array<std::string_view>({"NodeAffinity", "NodePorts", "NodeShutdown", "TaintToleration",
                                       "TopologyAffinityError", "UnexpectedAdmissionError"});
  const std::string_view reason = status["reason"].string();
  return reason.starts_with("OutOf") || std::ranges::count(kReasons, reason) > 0 ||
         status["message"].string().starts_with("Pod was rejected");
}

// Only what shows no sooner than the final phase. An eviction through the API, which may be ours, shows before it.
std::optional<DisruptionCause> cause_of_failure(Json status, const Pod& pod) {
  if (was_refused(status)) return DisruptionCause::Refused;
  if (status["reason"].string() == "Preempting") return DisruptionCause::Preempted;
  const std::string_view reason = disruption_condition(status)["reason"].string();
  const bool by_pressure = pod.failure == Failure::Evicted || pod.failure == Failure::EvictedForOtherResource;
  if (reason == "TerminationByKubelet" || by_pressure) return DisruptionCause::Evicted;
  if (reason == "DeletionByPodGC" && !pod.terminating()) return DisruptionCause::NodeLost;
  return std::nullopt;
}

// A pod that never started has lost nothing, and is the one kind of build that we evict ourselves.
bool has_work_to_lose(const Pod& pod) {
  return !pod.node.empty() && is_build(pod) && !pod.never_started && !pod.work->placeholder;
}

bool had_work_to_lose(Pod failed) {
  failed.phase = Phase::Running;
  failed.work_ended = {};
  return has_work_to_lose(failed);
}

}  // namespace

void Disruptions::see(Json json, const PodPtr& pod) {
  if (!has_work_to_lose(*pod)) return;
  if (const Json condition = disruption_condition(json["status"])) note({pod, cause_of(condition["reason"].string())});
}

void Disruptions::see_failed(Json json, const PodPtr& pod) {
  if (!had_work_to_lose(*pod)) return;
  const Json status = json["status"];
  if (const auto cause = cause_of_failure(status, *pod)) note({pod, *cause, status["reason"].text()});
}

void Disruptions::note(DisruptedBuild build) {
  const std::scoped_lock lock{mutex_};
  if (seen_.size() < kMaxUntaken) seen_.push_back(std::move(build));
}

// The pods of a deleted Node stay for most of a minute, until Kubernetes collects them.
void Disruptions::note_missing_nodes(const Objects& objects, Time now) {
  auto gone = std::exchange(nodes_, {});
  nodes_.reserve(objects.nodes.size());
  for (const NodePtr& node : objects.nodes) {
    nodes_.emplace(node->name, LastSeen{node->annotations.contains(kRemovalAnnotation), node->ready});
    gone.erase(node->name);
    missing_.erase(node->name);
  }
  if (gone.empty()) return;
  for (const PodPtr& pod : objects.pods) {
    const auto node = gone.find(pod->node);
    if (node == gone.end()) continue;
    if (node->second.being_removed) {
      reported_[pod->uid] = now;  // its removal has counted it, if it was a build
    } else if (has_work_to_lose(*pod)) {
      const Time lost_at = node->second.ready ? now + kTimeToRegisterAgain : now;
      missing_.try_emplace(pod->node, MissingNode{lost_at}).first->second.builds.push_back(pod);
    }
  }
}

void Disruptions::add_builds_of_lost_nodes(std::vector<DisruptedBuild>& found, Time now) {
  const auto is_lost = [&](const auto& entry) { return now >= entry.second.lost_at; };
  for (const auto& entry : missing_) {
    if (!is_lost(entry)) continue;
    for (const PodPtr& pod : entry.second.builds) found.push_back({pod, DisruptionCause::NodeLost});
  }
  std::erase_if(missing_, is_lost);
}

void Disruptions::forget_departed(const Objects& objects, Time now) {
  if (reported_.empty()) return;
  for (const PodPtr& pod : objects.pods) {
    if (const auto known = reported_.find(pod->uid); known != reported_.end()) known->second = now;
  }
  std::erase_if(reported_, [&](const auto& entry) { return now - entry.second > kMemoryOfReports; });
}

std::vector<DisruptedBuild> Disruptions::take(const Objects& objects, Time now) {
  std::vector<DisruptedBuild> found;
  {
    const std::scoped_lock lock{mutex_};
    found.swap(seen_);
  }
  note_missing_nodes(objects, now);
  add_builds_of_lost_nodes(found, now);
  std::vector<DisruptedBuild> fresh;
  for (DisruptedBuild& build : found) {
    const bool is_new = reported_.emplace(build.pod->uid, now).second;
    if (is_new) fresh.push_back(std::move(build));
  }
  forget_departed(objects, now);
  return fresh;
}

}  // namespace stepdown
