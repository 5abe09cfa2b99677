#include "controller/disruptions.hpp"

#include <optional>
#include <utility>

#include "core/cluster/marks.hpp"

namespace stepdown {
namespace {

// Passes stop while a watch is stale, and nothing is taken meanwhile.
constexpr std::size_t kMaxUntaken = 10'000;

// Kubernetes sets this condition just before it deletes a pod for a reason that is not the pod's own.
std::optional<DisruptionCause> disruption_of(Json pod) {
  for (const Json condition : pod["status"]["conditions"].items()) {
    if (condition["type"].string() != "DisruptionTarget" || condition["status"].string() != "True") continue;
    const std::string_view reason = condition["reason"].string();
    if (reason == "EvictionByEvictionAPI" || reason == "TerminationByKubelet") return DisruptionCause::Evicted;
    return reason.starts_with("PreemptionBy") ? DisruptionCause::Preempted : DisruptionCause::NodeLost;
  }
  return std::nullopt;
}

// A pod that never started has lost nothing, and is the one kind of build that we evict ourselves.
bool has_work_to_lose(const Pod& pod) {
  return !pod.node.empty() && is_build(pod) && !pod.never_started && !pod.work->placeholder;
}

}  // namespace

void Disruptions::see(Json json, const PodPtr& pod) {
  if (!has_work_to_lose(*pod)) return;
  const auto cause = disruption_of(json);
  if (!cause) return;
  const std::scoped_lock lock{mutex_};
  if (seen_.size() < kMaxUntaken) seen_.push_back({pod, *cause});
}

// The pods of a deleted Node stay for most of a minute, until Kubernetes collects them.
void Disruptions::add_builds_of_lost_nodes(const Objects& objects, std::vector<DisruptedBuild>& found) {
  auto gone = std::exchange(being_removed_, {});
  for (const NodePtr& node : objects.nodes) {
    being_removed_.emplace(node->name, node->annotations.contains(kRemovalAnnotation));
    gone.erase(node->name);
  }
  if (gone.empty()) return;
  for (const PodPtr& pod : objects.pods) {
    const auto node = gone.find(pod->node);
    if (node == gone.end() || !has_work_to_lose(*pod)) continue;
    if (node->second) {
      reported_.insert(pod->uid);  // its removal has counted it as lost
    } else {
      found.push_back({pod, DisruptionCause::NodeLost});
    }
  }
}

std::vector<DisruptedBuild> Disruptions::take(const Objects& objects) {
  std::vector<DisruptedBuild> found;
  {
    const std::scoped_lock lock{mutex_};
    found.swap(seen_);
  }
  add_builds_of_lost_nodes(objects, found);
  std::vector<DisruptedBuild> fresh;
  for (DisruptedBuild& build : found) {
    const bool is_new = reported_.insert(build.pod->uid).second;
    if (is_new) fresh.push_back(std::move(build));
  }

  if (reported_.empty()) return fresh;
  const auto before = std::exchange(reported_, {});
  for (const PodPtr& pod : objects.pods) {
    if (before.contains(pod->uid)) reported_.insert(pod->uid);
  }
  return fresh;
}

}  // namespace stepdown
