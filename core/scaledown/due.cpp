#include "core/scaledown/due.hpp"

#include <algorithm>

#include "core/cluster/marks.hpp"
#include "core/scaledown/budgets.hpp"

namespace stepdown {
namespace {

RemovalOrder order_for(const Node& node, const ClusterState& cluster) {
  return {.node = node.name,
          .node_uid = node.uid,
          .deletion = {cluster.group_of(node)->id(), cluster.of(node).instance->id},
          .unready = cluster.of(node).readiness != Readiness::Ready};
}

}  // namespace

std::vector<RemovalOrder> due_removals(std::span<const NodeVerdict> verdicts, const ClusterState& cluster,
                                       const All<DisruptionBudget>& budgets, const ScaleDownMemory& memory,
                                       const ScaleDownPolicy& policy, Time now) {
  std::vector<const NodeVerdict*> due;
  for (const NodeVerdict& judged : verdicts) {
    const auto* unneeded = judged.as<verdict::Unneeded>();
    if (unneeded != nullptr && unneeded->due <= now && cluster.of(*judged.node).group &&
        !memory.cooldown(judged.group, policy, now)) {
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
    if (!left.overdrawn_by(unneeded.evictions).empty()) continue;
    left.spend(unneeded.evictions);
    ++(unneeded.empty() ? empties : drains);
    RemovalOrder& order = orders.emplace_back(order_for(*judged->node, cluster));
    for (const Pod* pod : unneeded.evictions) order.evictions.insert(pod->uid);
    for (const Pod* pod : unneeded.lost_builds) order.lost_builds.insert(pod->uid);
  }
  return orders;
}

std::vector<RemovalOrder> abandoned_removals(const All<Node>& nodes, const ClusterState& cluster,
                                             const ScaleDownMemory& memory, Time seen_by) {
  std::vector<RemovalOrder> orders;
  for (const NodePtr& node : nodes) {
    if (node->find_taint(kDeletionTaint) == nullptr && !node->annotations.contains(kCordonedAnnotation)) continue;
    const NodeState& state = cluster.of(*node);
    if (!state.group || state.readiness == Readiness::BeingDeleted || memory.removals.contains(node->name)) continue;
    const auto just_ended = [&](const EndedRemoval& each) {
      return each.order.node == node->name && each.ended > seen_by;
    };
    if (std::ranges::none_of(memory.ended, just_ended)) orders.emplace_back(order_for(*node, cluster)).resumed = true;
  }
  std::ranges::sort(orders, {}, &RemovalOrder::node);
  return orders;
}

}  // namespace stepdown
