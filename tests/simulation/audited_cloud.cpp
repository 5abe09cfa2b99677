#include "tests/simulation/audited_cloud.hpp"

namespace stepdown::simulation {

void AuditedCloud::execute(const CloudCommand& command, const Reply& reply) {
  note_order(command);
  FaultyCloud::execute(command, reply);
}

void AuditedCloud::note_order(const CloudCommand& command) {
  world_.last_write = world_.clock.now();
  const auto* resizing = std::get_if<Resize>(&command);
  if (world_.scenario.has_neighbour || (resizing != nullptr && resizing->to > resizing->from)) return;
  const Duration time_to_notice =
      world_.scenario.faults.lags.watch_lag + world_.scenario.policy.scan_interval * 11 / 10;
  if (const auto since = kubernetes_.paused_since(); since && world_.clock.now() > *since + time_to_notice) {
    world_.promise_broken(fmt::format("{} was shrunk in a pause", group_of(command)));
  }
  if (world_.quirks_of(group_of(command)).of_another_cluster) {
    world_.promise_broken(fmt::format("{}, of another cluster, was shrunk", group_of(command)));
  }
}

Outcome AuditedCloud::resize(const Resize& command) {
  if (!is_outdated(command)) {
    const NodeGroup& group = group_named(command.group);
    if (command.to < command.from && world_.quirks_of(group.id).picks_victims_when_lowered)
      world_.promise_broken(fmt::format("{} was lowered, and the cloud chose a victim", group.id));
    if (command.to > command.from) purchases_.grew(group.id);
    if (command.to > group.max || command.to < group.min)
      world_.promise_broken(fmt::format("{} was resized from {} to {}", group.id, command.from, command.to));
  }
  return FaultyCloud::resize(command);
}

Outcome AuditedCloud::delete_instance(const DeleteInstance& command, Time ordered) {
  NodeGroup& group = group_named(command.group);
  if (find_live(group, command.instance) != nullptr && group.target <= group.min) {
    // Only what the controller could not have known excuses its asking.
    if (!world_.scenario.faults.hides_own_commands())
      world_.promise_broken(fmt::format("{} was asked to fall below its minimum", group.id));
    world_.excuse(Excuse::OwnCommandHidden);
  }
  return FaultyCloud::delete_instance(command, ordered);
}

Instance& AuditedCloud::launch(NodeGroup& group, Duration boot_time) {
  Instance& instance = FaultyCloud::launch(group, boot_time);
  purchases_.launched(group.id, instance.id);
  return instance;
}

}  // namespace stepdown::simulation
