#include "tests/simulation/audited_kubernetes.hpp"

#include <algorithm>

#include "core/cluster/marks.hpp"
#include "tests/simulation/run_audit.hpp"

namespace stepdown::simulation {

// No taint keeps off a pod that tolerates them all and that the webhook missed, nor is there a Node to taint before it
// registers. The last recheck cannot see what comes after it.
bool AuditedKubernetes::is_beyond_help(const Pod& pod, const Node& node, Time ordered) const {
  const Time last_recheck = ordered - world_.scenario.faults.lags.api_latency - 2 * kMinOneWayTime;
  if (node.created >= last_recheck) return true;
  return !pod.spec->node_rules->tolerations.empty() && !pod.spec->node_rules->affinity &&
         records().at(pod.name.str()).chosen_at >= last_recheck - kMaxSilentBinding;
}

void AuditedKubernetes::remove_node(const Symbol& name, std::optional<Time> ordered) {
  for (const PodPtr& pod : pods_on_or_nominated_to(name)) {
    const bool has_not_started = pod->node.empty() && records().at(pod->name.str()).chosen != name;
    if (!ordered || is_dead(name) || pod->terminating() || has_not_started) continue;
    is_beyond_help(*pod, *nodes().find(name.str()), *ordered)
        ? world_.excuse(Excuse::CameAfterLastRecheck)
        : world_.promise_broken(fmt::format("{} went with its node {}", pod->name, name));
  }
  FaultyKubernetes::remove_node(name, ordered);
}

void AuditedKubernetes::apply(const NodeEdit& edit) {
  world_.last_write = world_.clock.now();
  const NodePtr before = nodes().find(edit.node.str());
  FaultyKubernetes::apply(edit);
  const auto gained = [&](const Symbol& taint) {
    return before && before->find_taint(taint) == nullptr &&
           nodes().find(edit.node.str())->find_taint(taint) != nullptr;
  };
  if (gained(kRetiringTaint)) ++world_.findings.retirements;
  if (gained(kReplacingTaint)) ++world_.findings.replacements;
  if (!gained(kSickTaint)) return;
  ++world_.findings.nodes_found_sick;
  if (world_.nodes_made_sick == 0) world_.promise_broken(fmt::format("{} was taken for sick", edit.node));
}

void AuditedKubernetes::apply(const ClusterWrite& write) {
  if (std::holds_alternative<DismissRunner>(write))
    world_.promise_broken("a runner was dismissed in a cluster that has none");
  if (std::holds_alternative<SetRunResources>(write))
    world_.promise_broken("a cluster was migrated that no earlier release has run in");
  FaultyKubernetes::apply(write);
}

void AuditedKubernetes::apply(const LetIn& edit) {
  const std::string name = edit.pod.name.str();
  if (const PodPtr pod = pods().find(name); pod && pod->node.empty()) {
    const Time now = world_.last_write = world_.clock.now();
    if (nominates(edit, *pod) && records().at(name).chosen.empty()) {
      PromisesToPod& promises = promises_.at(name);
      promises.promised_node = edit.node;
      // The news is told once, and so long before a call that had to be made again.
      promises.promised_at = std::max(promises.promised_at, now - 2 * world_.lags.api_latency - kMinOneWayTime);
    }
  }
  FaultyKubernetes::apply(edit);
}

void AuditedKubernetes::apply(const CreatePlaceholder& creation) {
  if (!pods().find(creation.name.str())) {
    if (!world_.scenario.has_neighbour) world_.promise_broken("a placeholder was made beside a provider");
    ++world_.findings.placeholders;
    world_.last_write = world_.clock.now();
  }
  FaultyKubernetes::apply(creation);
}

void AuditedKubernetes::apply(const DeletePlaceholder& deletion) {
  const PodPtr pod = pods().find(deletion.pod.name.str());
  if (pod && pod->uid == deletion.pod.uid && !pod->is_our_placeholder())
    world_.promise_broken(fmt::format("{} was deleted as a placeholder", pod->name));
  FaultyKubernetes::apply(deletion);
}

void AuditedKubernetes::hear(const RunNotice& notice) {
  const PodPtr pod = pods().find(notice.pod.name.str());
  if (!pod) return;
  world_.trace("news of {}: {}", pod->name, notice.message);
  PromisesToPod& promises = promises_.at(pod->name.str());
  if (notice.kind == RunNotice::Kind::LetGo) promises.is_booked = false;
  if (notice.kind == RunNotice::Kind::BadDemand) promises.has_impossible_task = true;
  if (notice.kind != RunNotice::Kind::Booked) return;
  ++world_.findings.bookings;
  promises.promised_at = world_.clock.now();
  // The tasks of one pipeline differ from run to run here, so that earlier runs say little.
  const bool is_estimate = notice.message == name_of(BookingBasis::Profile) && pod->work->placeholder;
  promises.is_booked =
      !is_estimate && !promises.has_impossible_task && notice.message != name_of(BookingBasis::Default);
}

// A task that times out shows that the queue of builds still moves.
void AuditedKubernetes::finish(const std::string& pod) {
  const PodPtr found = pods().find(pod);
  if (found && found->node.empty() && records().at(pod).owner.purpose == Purpose::Task)
    world_.last_build = world_.clock.now();
  FaultyKubernetes::finish(pod);
}

bool AuditedKubernetes::evict(const Eviction& eviction) {
  const std::string name = eviction.pod->name.str();
  const PodPtr pod = pods().find(name);
  const bool is_running = pod && pod->uid == eviction.pod->uid && !pod->terminating() && !pod->never_started;
  if (is_running && !eviction.only_if_never_started && records().at(name).owner.purpose != Purpose::Service)
    world_.promise_broken(fmt::format("the build {} was evicted", name));
  return FaultyKubernetes::evict(eviction);
}

PodPtr AuditedKubernetes::admit(const PodPtr& pod) {
  promises_.emplace(pod->name.str(), PromisesToPod{.met_protecting_webhook = webhook().protects_builds()});
  PodPtr admitted = FaultyKubernetes::admit(pod);
  if (!admitted->has_run_gate) return admitted;
  const Time now = world_.clock.now();
  const Duration time_to_notice = 14 * world_.scenario.policy.scan_interval + world_.scenario.faults.lags.watch_lag;
  if (now - world_.last_leading_pass > time_to_notice)
    world_.promise_broken(fmt::format("{} was held while no controller ran", pod->name));
  if (const auto since = paused_since(); since && now - *since > time_to_notice)
    world_.promise_broken(fmt::format("{} was held in a pause", pod->name));
  return admitted;
}

void AuditedKubernetes::erase(const std::string& pod) {
  promises_.erase(pod);
  FaultyKubernetes::erase(pod);
}

void AuditedKubernetes::on_refused_by_kubelet(const Pod& pod) { audit_no_room(pod, *this, world_); }

void AuditedKubernetes::on_refused_by_scheduler(const Pod& pod) {
  PromisesToPod& promises = promises_.at(pod.name.str());
  if (!promises.promised_node.empty() && std::exchange(promises.is_booked, false)) audit_refusal(pod, *this, world_);
}

bool AuditedKubernetes::has_promised_room(const std::string& anchor) const {
  const Symbol& chosen = records().at(anchor).chosen;
  return promises_to(anchor).is_booked && !chosen.empty() && chosen == promises_to(anchor).promised_node;
}

bool AuditedKubernetes::runs_a_task() const {
  return std::ranges::any_of(records(), [&](const auto& entry) {
    const NodePtr node = nodes().find(pods().find(entry.first)->node.str());
    return node && node->ready && entry.second.owner.purpose == Purpose::Task;
  });
}

}  // namespace stepdown::simulation
