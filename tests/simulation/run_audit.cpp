#include "tests/simulation/run_audit.hpp"

#include "simulation/manifests.hpp"

namespace stepdown::simulation {
namespace {

// Why this pod may be in the room that was promised to `anchor`.
std::optional<Excuse> excuse_for_neighbour(const Pod& pod, const Pod& anchor, const AuditedKubernetes& kubernetes,
                                           const TestWorld& world) {
  const auto& records = kubernetes.records();
  const PodRecord& record = records.at(pod.name.str());
  const Time promised_at = kubernetes.promises_to(anchor.name.str()).promised_at;
  const auto leader = records.find(record.owner.follows);
  if (leader != records.end() && leader->first == anchor.name.view()) return std::nullopt;
  if (leader != records.end() && !kubernetes.has_promised_room(leader->first)) return Excuse::RoomTakenByUnpromisedRun;

  const Lags& lags = world.scenario.faults.lags;
  const Duration unseen_for = lags.watch_lag + lags.bind_lag + lags.api_latency;
  const Time chosen_at = leader != records.end() ? leader->second.chosen_at : record.chosen_at;
  if (chosen_at < promised_at - unseen_for) return std::nullopt;
  if (!pod.spec->node_rules->tolerations.empty()) return Excuse::RoomTakenByTolerantPod;
  if (pod.spec->priority > anchor.spec->priority) return Excuse::RoomTakenByHigherPriority;
  if (record.owner.purpose == Purpose::Anchor && !kubernetes.has_promised_room(pod.name.str()))
    return Excuse::RoomTakenByUnpromisedRun;
  if (unseen_for > 0s && chosen_at <= promised_at + unseen_for) return Excuse::RoomTakenByLateBinding;
  if (chosen_at - promised_at >= world.scenario.policy.cluster.provision_time) return Excuse::RoomOfIdleRunnerYielded;
  return std::nullopt;
}

std::optional<Excuse> excuse_for_taken_room(const Pod& anchor, const AuditedKubernetes& kubernetes,
                                            const TestWorld& world) {
  const PromisesToPod& promise = kubernetes.promises_to(anchor.name.str());
  const NodePtr node = kubernetes.nodes().find(promise.promised_node.str());
  if (!node || !node->ready || node->cordoned ||
      std::ranges::count(node->taints, Effect::NoSchedule, &Taint::effect) > 0)
    return Excuse::RoomNotPromised;
  // A controller whose caches are stale goes on opening nodes for a while after a pause.
  if (kubernetes.paused_since() ||
      kubernetes.last_release() + world.scenario.faults.lags.watch_lag + 2 * world.scenario.policy.scan_interval >=
          promise.promised_at) {
    return Excuse::NodeOpenedForAbsentController;
  }
  for (const auto& [name, record] : kubernetes.records()) {
    if (record.chosen != node->name || name == anchor.name.view()) continue;
    if (const auto excuse = excuse_for_neighbour(*kubernetes.pods().find(name), anchor, kubernetes, world))
      return excuse;
  }
  return std::nullopt;
}

// Annotations state only cpu and memory, so a device is known only once a job of the kind has been seen.
bool lacks_only_undeclared_device(const Pod& follower, const Pod& anchor, const AuditedKubernetes& kubernetes) {
  if (anchor.traits->anchor->stated == StatedDemand{}) return false;
  Resources free = kubernetes.nodes().find(anchor.node.str())->allocatable;
  for (const PodPtr& pod : kubernetes.pods_on(anchor.node)) free -= pod->spec->request;
  return free.cpu >= Quantity{} && free.memory >= Quantity{} && follower.spec->request.others.contains(kDevice);
}

}  // namespace

std::optional<Excuse> excuse_for_no_room(const Pod& follower, const AuditedKubernetes& kubernetes,
                                         const TestWorld& world) {
  const PodPtr anchor = kubernetes.pods().find(kubernetes.records().at(follower.name.str()).owner.follows);
  if (!anchor || !kubernetes.has_promised_room(anchor->name.str())) return Excuse::RoomNotPromised;
  if (const auto excuse = excuse_for_taken_room(*anchor, kubernetes, world)) return excuse;
  if (lacks_only_undeclared_device(follower, *anchor, kubernetes)) return Excuse::DeviceNeverDeclared;
  return std::nullopt;
}

void audit_no_room(const Pod& follower, const AuditedKubernetes& kubernetes, TestWorld& world) {
  const std::optional<Excuse> excuse = excuse_for_no_room(follower, kubernetes, world);
  excuse ? world.excuse(*excuse) : world.promise_broken(fmt::format("{} had no room beside its anchor", follower.name));
}

void audit_refusal(const Pod& anchor, const AuditedKubernetes& kubernetes, TestWorld& world) {
  const std::optional<Excuse> excuse = excuse_for_taken_room(anchor, kubernetes, world);
  excuse ? world.excuse(*excuse)
         : world.promise_broken(fmt::format("{} did not fit the node that it was let into", anchor.name));
}

}  // namespace stepdown::simulation
