#include "core/scaledown/due.hpp"

#include <algorithm>

#include "core/cluster/marks.hpp"
#include "core/scaledown/budgets.hpp"

namespace stepdown {
namespace {

RemovalOrder order_for(const Node& node, const ClusterState& cluster) {
  RemovalOrder order{.node = node.name,
                     .node_uid = node.uid,
                     .ready_changed = node.ready_changed,
                     .unready = cluster.of(node).readiness != Readiness::Ready};
  if (const GroupState* group = cluster.group_of(node)) {
    order.command = DeleteInstance{group->id(), cluster.of(node).instance->id};
  }
  return order;
}

bool is_abandoned(const Node& node, const NodeState& state) {
  const bool ours = node.annotations.contains(kRemovalAnnotation) || node.annotations.contains(kCordonedAnnotation);
  if (state.group) {
    return (ours || node.find_taint(kDeletionTaint) != nullptr) && state.readiness != Readiness::BeingDeleted;
  }
  // Outside our groups the taint alone may be another autoscaler's. And a Node outlives the machine that we deleted.
  return ours && !node.terminating && (node.ready || !is_marked_deleting(node));
}

}  // namespace

std::vector<RemovalOrder> due_removals(std::span<const NodeVerdict> verdicts, const ClusterState& cluster,
                                       const All<DisruptionBudget>& budgets, const ScaleDownMemory& memory,
                                       const ScaleDownPolicy& policy, Time now) {
  std::vector<const NodeVerdict*> due;
  for (const NodeVerdict& judged : verdicts) {
    const auto* unneeded = judged.as<verdict::Unneeded>();
    if (unneeded != nullptr && unneeded->due <= now && cluster.of(*judged.node).group &&
        (judged.is_being_replaced() || !memory.cooldown(judged.group, policy, now))) {
      due.push_back(&judged);
    }
  }
  if (due.empty()) return {};
  std::ranges::stable_sort(due, {}, [](const NodeVerdict* judged) {
    return std::pair{!judged->as<verdict::Unneeded>()->empty(), judged->spare_since()};
  });

  auto empties = std::ranges::count_if(memory.removals, [](const auto& entry) { return entry.second.order.empty(); });
  auto drains = std::ssize(memory.removals) - empties;
  Budgets left{budgets};
  std::vector<RemovalOrder> orders;
  for (const NodeVerdict* judged : due) {
    const verdict::Unneeded& unneeded = *judged->as<verdict::Unneeded>();
    if (empties + drains >= policy.max_parallelism) break;
    if (unneeded.empty() ? empties >= policy.max_empty_parallelism : drains >= policy.max_drain_parallelism) continue;
    // A node that has to go evicts its pods one by one, as their budgets recover.
    if (!judged->is_being_replaced() && !left.overdrawn_by(unneeded.evictions).empty()) continue;
    left.spend(unneeded.evictions);
    ++(unneeded.empty() ? empties : drains);
    RemovalOrder& order = orders.emplace_back(order_for(*judged->node, cluster));
    for (const Pod* pod : unneeded.evictions) order.evictions.insert(pod->uid.str());
    for (const Pod* pod : unneeded.lost_builds) order.lost_builds.insert(pod->uid.str());
  }
  return orders;
}

void add_cleanup_removals(std::vector<RemovalOrder>& orders, std::span<const CleanupCommand> commands,
                          const ScaleDownMemory& memory, const ScaleDownPolicy& policy, Time now) {
  const auto empties =
      std::ranges::count_if(orders, &RemovalOrder::empty) +
      std::ranges::count_if(memory.removals, [](const auto& each) { return each.second.order.empty(); });
  auto room = std::min<std::ptrdiff_t>(policy.max_parallelism - std::ssize(orders) - std::ssize(memory.removals),
                                       policy.max_empty_parallelism - empties);
  for (const CleanupCommand& cleanup : commands) {
    if (room <= 0) return;
    RemovalOrder order{.command = cleanup.command};
    const auto failed_lately = [&](const EndedRemoval& each) {
      return each.result.end != RemovalEnd::Removed && each.result.end != RemovalEnd::Aborted &&
             now - each.ended < policy.delay_after_failure && each.order.command == order.command;
    };
    if (memory.removals.contains(order.subject()) || std::ranges::any_of(memory.ended, failed_lately)) continue;
    // A group that only grows must still be rid of what failed to launch, or it would fill up with that.
    if (cleanup.ends_a_machine && !policy.enabled) continue;
    orders.push_back(std::move(order));
    --room;
  }
}

std::vector<RemovalOrder> abandoned_removals(const All<Node>& nodes, const ClusterState& cluster,
                                             const ScaleDownMemory& memory, const ClusterPolicy& policy,
                                             const Resumption& resumption) {
  std::vector<RemovalOrder> orders;
  for (const NodePtr& node : nodes) {
    if (!is_abandoned(*node, cluster.of(*node)) || memory.removals.contains(node->name)) continue;
    // Marks that were lifted so lately may just not have left the cache yet.
    const auto just_ended = [&](const EndedRemoval& each) {
      return each.order.node == node->name && each.ended > resumption.now - policy.view_lag;
    };
    if (std::ranges::any_of(memory.ended, just_ended)) continue;

    RemovalOrder order = order_for(*node, cluster);
    order.resumed = true;
    if (!policy.node_selector.matches(node->labels)) order.command.reset();
    if (const auto asked = memory.deletion_requested.find(node->name); asked != memory.deletion_requested.end()) {
      order.deletion_settled = resumption.cloud_as_of >= asked->second + policy.deletion_settle_time;
      // It could be neither finished nor undone.
      if (!order.deletion_settled && (!order.command || !resumption.may_delete)) continue;
    }
    orders.push_back(std::move(order));
  }
  std::ranges::sort(orders, {}, &RemovalOrder::node);
  return orders;
}

}  // namespace stepdown
