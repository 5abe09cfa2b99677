#include "core/scaledown/drain_rules.hpp"

#include "core/fit/schedulers.hpp"

namespace stepdown {
namespace {

const Symbol kSystemNamespace = "kube-system";
const Symbol kReplicaSet = "ReplicaSet";
const Symbol kReplicationController = "ReplicationController";
const Symbol kStatefulSet = "StatefulSet";
const Symbol kDaemonSet = "DaemonSet";
const Symbol kJob = "Job";

bool is_replica_set(const Symbol& kind) { return kind == kReplicaSet || kind == kReplicationController; }
bool replaces_pods(const Symbol& kind) { return is_replica_set(kind) || kind == kStatefulSet || kind == kJob; }

// A CI engine makes its own services again, whatever it calls their controller.
bool is_known_to_be_replaced(const Pod& controlled) {
  return replaces_pods(controlled.traits->controller->kind) || controlled.work->role == Role::Service;
}

}  // namespace

bool long_terminating(const Pod& pod, Time now) {
  return pod.deletion_deadline && now > *pod.deletion_deadline + pod.traits->grace_period + 30s;
}

bool is_negligible(const Pod& pod, std::int32_t expendable_cutoff, Time now) {
  if (pod.finished() || pod.has_only_sidecars_left() || long_terminating(pod, now)) return true;
  if (pod.spec->priority >= expendable_cutoff) return false;
  const auto block = protection(pod, now);
  return !block || block == BlockingPodReason::NotSafeToEvictAnnotation;
}

std::optional<BlockingPodReason> protection(const Pod& pod, Time now) {
  const PodTraits& traits = *pod.traits;
  if (traits.undecodable) return BlockingPodReason::UndecodablePod;
  if (traits.mirror) return std::nullopt;
  if (is_build(pod)) return BlockingPodReason::RunningBuild;
  if (traits.do_not_disrupt && now - pod.running_since() < *traits.do_not_disrupt)
    return BlockingPodReason::DoNotDisruptAnnotation;
  if (traits.safe_to_evict == SafeToEvict::No && !traits.daemon) return BlockingPodReason::NotSafeToEvictAnnotation;
  return std::nullopt;
}

bool has_nothing_to_lose(const Pod& build) {
  const PodTraits& traits = *build.traits;
  const Work& work = *build.work;
  const bool annotated = traits.do_not_disrupt || traits.safe_to_evict == SafeToEvict::No ||
                         traits.safe_to_evict == SafeToEvict::OnCompletion;
  // An anchor holds its run's place whether it runs or not, and a runner takes a job as soon as it starts.
  // Woodpecker may report a step whose pod has gone as a success.
  const bool matters_anyway =
      work.role == Role::Anchor || work.role == Role::Runner || work.engine == Engine::Woodpecker;
  return build.never_started && is_build(build) && !annotated && !matters_anyway;
}

bool are_like_replicas(const Pod& a, const Pod& b) {
  const auto shared_parts = [](const Pod& pod) {
    return std::tie(pod.traits, pod.spec, pod.labels, pod.ns, pod.work, pod.phase, pod.work_ended,
                    pod.deletion_deadline);
  };
  const bool goes_by_age = a.traits->do_not_disrupt || a.ns == kSystemNamespace;
  return shared_parts(a) == shared_parts(b) && a.work == Shared<Work>{} && !goes_by_age;
}

DrainRules::DrainRules(const All<Workload>& workloads, Budgets& budgets, const DrainPolicy& policy,
                       std::int32_t expendable_cutoff, Time now)
    : budgets_(budgets), policy_(policy), expendable_cutoff_(expendable_cutoff), now_(now) {
  replicas_.reserve(workloads.size());
  for (const auto& each : workloads)
    replicas_[{identity(each->kind), identity(each->ns), identity(each->name)}] = each->replicas;
}

Fate DrainRules::fate_of(const Pod& pod) const {
  const PodTraits& traits = *pod.traits;
  if (traits.mirror || is_negligible(pod, expendable_cutoff_, now_)) return fate::GoesWithNode{};
  if (const auto block = protection(pod, now_)) return BlockingPod{&pod, *block};
  if (auto blocker = check_owner(pod)) return *blocker;
  if (traits.daemon) return fate::GoesWithNode{};
  if (traits.safe_to_evict != SafeToEvict::Yes) {
    if (auto blocker = check_unannotated(pod)) return *blocker;
  }
  return fate_of_evicted(pod);
}

bool DrainRules::goes_with_node(const Pod& pod) const {
  return pod.traits->mirror || pod.traits->daemon || is_negligible(pod, expendable_cutoff_, now_);
}

Fate DrainRules::fate_of_evicted(const Pod& pod) const {
  if (auto blocker = check_eviction(pod)) return *blocker;
  if (!pod.traits->controller) return fate::Dropped{};
  return fate::Moved{};
}

std::optional<BlockingPod> DrainRules::check_owner(const Pod& pod) const {
  const std::optional<Owner>& owner = pod.traits->controller;
  if (!policy_.skip_custom_controllers || !owner) return std::nullopt;
  if (!replaces_pods(owner->kind) && owner->kind != kDaemonSet) return std::nullopt;

  const auto blocked = [&](BlockingPodReason block) {
    return BlockingPod{&pod, block, fmt::format("{} {}", owner->kind, owner->name)};
  };
  const std::int32_t* replicas =
      find_in(replicas_, std::array{identity(owner->kind), identity(pod.ns), identity(owner->name)});
  if (replicas == nullptr && policy_.owners_at_hand) return blocked(BlockingPodReason::ControllerNotFound);
  if (replicas != nullptr && *replicas < policy_.min_replicas && is_replica_set(owner->kind)) {
    return blocked(BlockingPodReason::MinReplicasReached);
  }
  return std::nullopt;
}

std::optional<BlockingPod> DrainRules::check_unannotated(const Pod& pod) const {
  const PodTraits& traits = *pod.traits;
  if (!traits.controller || (policy_.skip_custom_controllers && !is_known_to_be_replaced(pod))) {
    return BlockingPod{&pod, BlockingPodReason::NotReplicated};
  }
  if (policy_.skip_system_pods && pod.ns == kSystemNamespace && budgets_.covering(pod).empty()) {
    if (now_ - pod.created > policy_.system_pod_timeout) return std::nullopt;
    return BlockingPod{&pod, BlockingPodReason::UnmovableKubeSystemPod};
  }
  if (policy_.skip_local_storage && !traits.local_volume.empty()) {
    return BlockingPod{&pod, BlockingPodReason::LocalStorageRequested, traits.local_volume};
  }
  return std::nullopt;
}

std::optional<BlockingPod> DrainRules::check_eviction(const Pod& pod) const {
  if (const auto budgets = budgets_.covering(pod); budgets.size() > 1) {
    return BlockingPod{&pod, BlockingPodReason::MultiplePdbs, budgets.front()->name};
  }
  if (!pod.traits->controller) return std::nullopt;
  if (!pod.spec->unmodelled.empty())
    return BlockingPod{&pod, BlockingPodReason::UnpredictablePlacement, pod.spec->unmodelled};
  if (!has_default_filters(*pod.spec, policy_.default_filter_schedulers)) {
    return BlockingPod{&pod, BlockingPodReason::UnpredictablePlacement,
                       fmt::format("the scheduler {}", pod.spec->scheduler)};
  }
  return std::nullopt;
}

}  // namespace stepdown
