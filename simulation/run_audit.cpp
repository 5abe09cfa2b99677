#include "simulation/run_audit.hpp"

namespace stepdown::simulation {
namespace {

// Why this pod may be in the room that was promised to `anchor`.
std::optional<Excuse> excuse_for_neighbour(const Pod& pod, const Pod& anchor, const Kubernetes& kubernetes,
                                           const World& world) {
  const auto& records = kubernetes.records();
  const PodRecord& record = records.at(pod.name.str());
  const Time promised_at = records.at(anchor.name.str()).promised_at;
  const auto leader = records.find(record.owner.follows);
  if (leader != records.end() && leader->first == anchor.name.view()) return std::nullopt;
  if (leader != records.end() && !leader->second.has_promised_room()) return Excuse::RoomTakenByUnpromisedRun;

  const Faults& faults = world.scenario.faults;
  const Duration unseen_for = faults.watch_lag + faults.bind_lag + faults.api_latency;
  const Time chosen_at = leader != records.end() ? leader->second.chosen_at : record.chosen_at;
  if (chosen_at < promised_at - unseen_for) return std::nullopt;
  if (!pod.spec->node_rules->tolerations.empty()) return Excuse::RoomTakenByTolerantPod;
  if (pod.spec->priority > anchor.spec->priority) return Excuse::RoomTakenByHigherPriority;
  if (record.owner.purpose == Purpose::Anchor && !record.has_promised_room()) return Excuse::RoomTakenByUnpromisedRun;
  if (unseen_for > 0s && chosen_at <= promised_at + unseen_for) return Excuse::RoomTakenByLateBinding;
  if (chosen_at - promised_at >= world.scenario.policy.cluster.provision_time) return Excuse::RoomOfIdleRunnerYielded;
  return std::nullopt;
}

}  // namespace

std::optional<Excuse> excuse_for_no_room(const Pod& follower, const Kubernetes& kubernetes, const World& world) {
  const PodPtr anchor = kubernetes.pods().find(kubernetes.records().at(follower.name.str()).owner.follows);
  const NodePtr node = anchor ? kubernetes.nodes().find(anchor->node.str()) : nullptr;
  if (!node || !node->ready || node->cordoned) return Excuse::RoomNotPromised;
  const PodRecord& promise = kubernetes.records().at(anchor->name.str());
  if (!promise.has_promised_room()) return Excuse::RoomNotPromised;
  // A controller whose caches are stale goes on opening nodes for a while after a pause.
  if (kubernetes.paused_since() ||
      kubernetes.last_release() + world.scenario.faults.watch_lag + 2 * world.scenario.policy.scan_interval >=
          promise.promised_at) {
    return Excuse::NodeOpenedForAbsentController;
  }
  for (const PodPtr& pod : kubernetes.pods_on(node->name)) {
    if (const auto excuse = pod != anchor ? excuse_for_neighbour(*pod, *anchor, kubernetes, world) : std::nullopt)
      return excuse;
  }
  return std::nullopt;
}

void audit_no_room(const Pod& follower, const Kubernetes& kubernetes, World& world) {
  const std::optional<Excuse> excuse = excuse_for_no_room(follower, kubernetes, world);
  excuse ? world.excuse(*excuse) : world.promise_broken(fmt::format("{} had no room beside its anchor", follower.name));
}

}  // namespace stepdown::simulation
