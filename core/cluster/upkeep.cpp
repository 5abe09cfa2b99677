#include "core/cluster/upkeep.hpp"

#include <algorithm>

namespace stepdown {

std::vector<CloudCommand> plan_upkeep(const ClusterState& cluster, ClusterMemory& memory, const ClusterPolicy& policy,
                                      Time now) {
  std::vector<CloudCommand> commands;
  for (const GroupState& state : cluster.groups) {
    const NodeGroup& group = *state.group;
    // Until the view shows an order, the group's numbers do not add up.
    if (std::ranges::any_of(memory.orders,
                            [&](const PendingCommand& order) { return group_of(order.command) == group.id; })) {
      continue;
    }
    GroupMemory& remembered = memory.groups[group.id];
    const auto live = static_cast<int>(std::ranges::count_if(
        group.instances, [](const Instance& instance) { return instance.state != InstanceState::Deleting; }));

    int target = state.target;
    for (const Instance* failed : state.failed_instances) {
      if (target-- <= group.min && !policy.force_delete_unregistered) break;
      commands.emplace_back(DeleteInstance{group.id, failed->id});
    }
    if (const int filled = std::max(live, group.min);
        remembered.timed_out_waiting && state.failed_instances.empty() && filled < target) {
      commands.emplace_back(Resize{group.id, target, filled});
    }

    if (!group.autoprovisioned || state.target > 0 || !group.instances.empty()) {
      remembered.empty_since.reset();
    } else if (!remembered.empty_since) {
      remembered.empty_since = now;
    } else if (now - *remembered.empty_since > policy.idle_group_time) {
      commands.emplace_back(DeleteGroup{group.id});
    }
  }
  return commands;
}

}  // namespace stepdown
