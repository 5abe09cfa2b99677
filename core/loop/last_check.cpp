#include "core/loop/last_check.hpp"

#include <algorithm>

namespace stepdown {

Fault check_node_in_view(const RemovalOrder& order, const Report& latest) {
  const ClusterState& cluster = latest.plan.cluster;
  const auto state = cluster.nodes.find(order.node);
  if (state == cluster.nodes.end() || !state->second.group) return "it has left its group";
  const DeleteInstance deletion{cluster.groups[*state->second.group].id(), state->second.instance->id};
  if (order.command != CloudCommand{deletion}) return "it is another instance now";
  return cluster.provider_refusal(state->second);
}

Fault check_cleanup(const CloudCommand& command, All<Node> nodes, const Report& latest, ClusterMemory memory,
                    const ClusterPolicy& policy, Time now) {
  const Objects objects{.nodes = std::move(nodes), .resource_slices = latest.snapshot.objects.resource_slices};
  const ClusterState cluster = assess(objects, latest.snapshot.cloud.get(), memory, policy, now);
  const Cleanup cleanup = plan_cleanup(objects.nodes, cluster, memory, policy, now);
  if (std::ranges::count(cleanup.commands, command, &CleanupCommand::command) > 0) return std::nullopt;
  return "its group or the cluster's nodes have changed";
}

}  // namespace stepdown
