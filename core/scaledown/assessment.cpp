#include "core/scaledown/assessment.hpp"

#include <algorithm>

#include "core/cluster/marks.hpp"
#include "core/fit/prefetch.hpp"
#include "core/model/overloaded.hpp"
#include "core/scaledown/utilization.hpp"

namespace stepdown {
namespace {

// The flags, with the group's own values in their place.
struct NodeSettings {
  UtilizationRules counting;
  double threshold = 0;
  Duration unneeded_time;
  Duration unready_time;
};

NodeSettings settings_for(const Node& node, const ClusterState& cluster, const ScaleDownPolicy& policy) {
  const GroupState* group = cluster.group_of(node);
  const GroupOptions own = group != nullptr ? group->group->options : GroupOptions{};
  std::optional<Symbol> gpu = gpu_resource(node);
  if (!gpu && node.labels.contains(cluster.gpu_label)) gpu = "nvidia.com/gpu";
  return {.counting = {gpu, own.ignore_daemonsets_utilization.value_or(policy.ignore_daemonsets_utilization),
                       policy.ignore_mirror_pods_utilization},
          .threshold = gpu ? own.gpu_utilization_threshold.value_or(policy.gpu_utilization_threshold)
                           : own.utilization_threshold.value_or(policy.utilization_threshold),
          .unneeded_time = own.unneeded_time.value_or(policy.unneeded_time),
          .unready_time = own.unready_time.value_or(policy.unready_time)};
}

// The pods that it was bought for are charged to a copy of its template, so it would look empty.
bool is_awaited(const Node& node, const ClusterState& cluster) {
  const GroupState* group = cluster.group_of(node);
  return cluster.of(node).readiness == Readiness::NotStarted && group != nullptr && group->upcoming > 0;
}

// The drain rules, and then what other pods and objects show of this one's work.
Fate fate_among_others(const Pod& pod, const NodeAssessor& assessor) {
  Fate by_rules = assessor.rules.fate_of(pod);
  const auto work = std::holds_alternative<BlockingPod>(by_rules) ? std::nullopt : assessor.hidden_work_of(pod);
  return work ? *work : by_rules;
}

// A build's fate also depends on its age, which a pod in a file may not give.
Fate fate_with_age(const Pod& pod, const NodeAssessor& assessor, std::optional<Duration> time_to_start,
                   bool node_is_dead) {
  Fate by_rules = node_is_dead ? assessor.rules.fate_of(pod) : fate_among_others(pod, assessor);
  const auto* blocker = std::get_if<BlockingPod>(&by_rules);
  if (blocker == nullptr || blocker->reason != BlockingPodReason::RunningBuild || pod.running_since() == Time{}) {
    return by_rules;
  }
  const Duration age = assessor.now - pod.running_since();
  if (time_to_start && age >= *time_to_start && has_nothing_to_lose(pod)) return assessor.rules.fate_of_evicted(pod);
  const Duration limit = assessor.policy.drain.max_build_age;
  if (limit > 0s && age > limit && !assessor.idle_runners.is_idle_or_dismissed(pod)) {
    return BlockingPod{&pod, BlockingPodReason::OverdueBuild, format_duration(limit)};
  }
  return by_rules;
}

void sort_by_fate(NodeAssessment& assessment, std::span<const Pod* const> pods, const NodeAssessor& assessor,
                  std::optional<Duration> time_to_start, bool builds_are_lost) {
  assessment.blockers.reserve(pods.size());
  for (const Pod* pod : pods) {
    match(
        fate_with_age(*pod, assessor, time_to_start, builds_are_lost), [](fate::GoesWithNode) {},
        [&](fate::Dropped) { assessment.dropped.push_back(pod); },
        [&](fate::Moved) { assessment.moved.push_back(pod); },
        [&](const BlockingPod& blocker) {
          const bool running = blocker.reason == BlockingPodReason::RunningBuild;
          if (builds_are_lost && (running || blocker.reason == BlockingPodReason::OverdueBuild)) {
            return assessment.lost_builds.push_back(pod);
          }
          assessment.blockers.push_back(blocker);
        });
  }
  assessment.blockers.shrink_to_fit();  // the verdict keeps them
  assessment.builds.reserve(assessment.blockers.size());
  for (const BlockingPod& blocker : assessment.blockers) {
    if (blocker.reason != BlockingPodReason::RunningBuild) continue;
    assessment.builds.push_back(blocker.pod);
    assessment.age_of_builds += std::max(assessor.now - blocker.pod->running_since(), Duration{});
  }
  // Those that will not leave by themselves come first, and then the oldest, so that a hung build stands out.
  std::ranges::stable_sort(assessment.blockers, {}, [](const BlockingPod& blocker) {
    return std::pair{blocker.reason == BlockingPodReason::RunningBuild, blocker.pod->running_since()};
  });
}

std::vector<const Pod*> own_pods(const Node& node, std::span<const Pod* const> pods, Time now) {
  std::vector<const Pod*> own;
  own.reserve(pods.size());
  std::ranges::copy_if(pods, std::back_inserter(own),
                       [&](const Pod* pod) { return pod->node == node.name && !long_terminating(*pod, now); });
  return own;
}

NodeAssessment assess_without_fates(const Node& node, std::span<const Pod* const> own, const NodeSettings& settings,
                                    const NodeAssessor& assessor) {
  const ClusterState& cluster = assessor.cluster;
  const NodeState& state = cluster.of(node);
  const bool ready = state.readiness == Readiness::Ready;
  NodeAssessment assessment{.utilization = utilization(node, own, settings.counting),
                            .wait = ready ? settings.unneeded_time : settings.unready_time};
  if (!cluster.manages(node, assessor.cluster_policy)) {
    assessment.stays = unremovable::NotAutoscaled{};
  } else if (node.undecodable) {
    assessment.stays = unremovable::UndecodableNode{};
  } else if (const auto annotation = keep_annotation(node)) {
    assessment.stays = unremovable::ScaleDownDisabledAnnotation{*annotation};
  } else if (auto refusal = cluster.provider_refusal(state)) {
    assessment.stays = unremovable::ProviderCannotRemove{std::move(*refusal)};
  } else if (is_awaited(node, cluster)) {
    assessment.stays = unremovable::NotStarted{};
  } else if (!ready && !assessor.policy.unready_enabled) {
    assessment.stays = unremovable::ScaleDownUnreadyDisabled{};
  }
  return assessment;
}

// For a node that no pod blocks, which spares most of the drain rules. If it is busy, that is all there is to say.
NodeAssessment assess_unblocked(NodeId id, const Ledger& ledger, const NodeAssessor& assessor) {
  const Node& node = ledger.node(id);
  prefetch_requests(ledger.unsorted_pods_on(id));
  const NodeSettings settings = settings_for(node, assessor.cluster, assessor.policy);
  const std::vector<const Pod*> own = own_pods(node, ledger.unsorted_pods_on(id), assessor.now);
  NodeAssessment assessment = assess_without_fates(node, own, settings, assessor);
  if (assessment.stays) return assessment;
  const auto is_evicted = [&](const Pod* pod) { return !assessor.rules.goes_with_node(*pod); };
  if (assessment.utilization.share > settings.threshold && std::ranges::any_of(own, is_evicted)) {
    assessment.stays = unremovable::NotUnderutilized{settings.threshold};
    return assessment;
  }
  prefetch_traits(own);
  assessment.moved.reserve(own.size());
  for (const Pod* pod : own_pods(node, ledger.pods_on(id), assessor.now)) {
    if (is_evicted(pod)) (pod->traits->controller ? assessment.moved : assessment.dropped).push_back(pod);
  }
  return assessment;
}

}  // namespace

std::vector<const Pod*> NodeAssessment::evictions() const {
  std::vector<const Pod*> pods = moved;
  pods.insert(pods.end(), dropped.begin(), dropped.end());
  return pods;
}

std::optional<BlockingPod> NodeAssessor::hidden_work_of(const Pod& pod) const {
  if (pod.finished() || pod.terminating() || pod.has_only_sidecars_left()) return std::nullopt;
  // Teams mark a runner's template as safe to evict for the sake of idle runners, and that must not cost a job.
  if (pod.traits->safe_to_evict == SafeToEvict::Yes) {
    return idle_runners.has_job(pod) ? std::optional{BlockingPod{&pod, BlockingPodReason::RunningBuild}} : std::nullopt;
  }
  const Pod* build = served_builds.of(pod);
  return build != nullptr ? std::optional{BlockingPod{&pod, BlockingPodReason::ServesBuild, build->key()}}
                          : std::nullopt;
}

NodeAssessment NodeAssessor::assess(const Node& node, std::span<const Pod* const> pods,
                                    std::span<const Pod* const> nominated) const {
  prefetch_requests(pods);
  const NodeSettings settings = settings_for(node, cluster, policy);
  const bool ready = cluster.of(node).readiness == Readiness::Ready;
  std::vector<const Pod*> own = own_pods(node, pods, now);
  NodeAssessment assessment = assess_without_fates(node, own, settings, *this);
  if (assessment.stays) return assessment;

  const Time unready_since =
      cluster_policy.trusts_timestamps ? std::max(node.ready_changed, node.created) : history.of(node).unchanged_since;
  // An unready node's kubelet may have started a pod and been unable to say so.
  const auto time_to_start = node.ready ? std::optional{settings.unready_time} : std::nullopt;
  sort_by_fate(assessment, own, *this, time_to_start, !node.ready && now - unready_since >= settings.unready_time);
  if (const BlockingPod* run = workspaces.on(node); run != nullptr && node.ready && assessment.builds.empty())
    assessment.blockers.push_back(*run);
  const bool blocked_by_others = assessment.blockers.size() > assessment.builds.size();
  bool light_without_builds = assessment.moved.empty() && assessment.dropped.empty() && !blocked_by_others;
  if (!light_without_builds) {
    const bool had_builds = std::erase_if(own, [](const Pod* pod) { return is_build(*pod); }) > 0;
    const double share = had_builds ? utilization(node, own, settings.counting).share : assessment.utilization.share;
    light_without_builds = share <= settings.threshold;
  }
  if (assessment.builds.empty() ? !light_without_builds : assessment.utilization.share > settings.threshold) {
    assessment.stays = unremovable::NotUnderutilized{settings.threshold};
  }
  for (const Pod* pod : nominated) {
    if (const auto reason = protection(*pod, now)) assessment.blockers.push_back({pod, *reason});
  }
  if (!assessment.stays && !assessment.blockers.empty()) assessment.stays = unremovable::BlockedByPod{};
  assessment.held_only_by_builds = ready && !assessment.blockers.empty() && light_without_builds && !blocked_by_others;
  return assessment;
}

std::vector<NodeAssessment> NodeAssessor::assess_all(const Ledger& ledger) const {
  // Here replicas are neighbours, so what their fates depend on is in the processor's cache. Node by node, it is not.
  std::vector<bool> may_be_blocked(ledger.size());
  std::vector<std::vector<const Pod*>> nominated(ledger.size());
  const Pod* unblocked = nullptr;
  for (const PodPtr& pod : objects.pods) {
    if (!pod->pending() && !is_build(*pod)) {
      if (unblocked != nullptr && are_like_replicas(*pod, *unblocked)) continue;
      unblocked = std::holds_alternative<BlockingPod>(fate_among_others(*pod, *this)) ? nullptr : pod.get();
      if (unblocked != nullptr) continue;
    }
    const auto node = ledger.find(pod->pending() ? pod->nominated_node : pod->node);
    if (!node) continue;
    may_be_blocked[*node] = true;
    if (pod->pending()) nominated[*node].push_back(pod.get());
  }
  std::vector<NodeAssessment> assessments(ledger.size());
  for (NodeId id = 0; id < ledger.size(); ++id) {
    if (id + 1 < ledger.size()) {
      prefetch_node(ledger.node(id + 1));
      prefetch_pods(ledger.unsorted_pods_on(id + 1));
    }
    if (!ledger.present(id)) continue;
    const Node& node = ledger.node(id);
    const bool is_unblocked = !may_be_blocked[id] && workspaces.on(node) == nullptr;
    assessments[id] =
        is_unblocked ? assess_unblocked(id, ledger, *this) : assess(node, ledger.pods_on(id), nominated[id]);
  }
  return assessments;
}

}  // namespace stepdown
