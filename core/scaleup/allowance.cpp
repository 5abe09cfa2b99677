#include "core/scaleup/allowance.hpp"

#include <climits>

namespace stepdown {
namespace {

int limit_or_none(int flag) { return flag > 0 ? flag : INT_MAX; }

}  // namespace

Allowance::Allowance(const All<Node>& nodes, const ClusterState& cluster, std::span<const Candidate> candidates,
                     const ScaleUpPolicy& policy)
    : added_(candidates.size()),
      most_per_group_(limit_or_none(policy.max_nodes_per_scale_up)),
      nodes_left_(limit_or_none(policy.max_nodes_total) - cluster.counts.ready),
      resources_left_(cluster.limits.max) {
  for (const Candidate& group : candidates) {
    nodes_left_ -= group.upcoming;
    charge(group.cost, group.target);
  }
  for (const NodePtr& node : nodes) {
    const NodeState& state = cluster.of(*node);
    if (state.readiness == Readiness::Ready && policy.max_nodes_total > 0 && (is_virtual(*node) || !state.works()))
      ++nodes_left_;
    const auto group = state.group;
    if (!group || !candidates[*group].node_template) charge(limited_resources(*node, cluster.gpu_label), 1);
  }
}

void Allowance::charge(const ResourceList& cost, int nodes) {
  for (const auto& [resource, amount] : cost) {
    if (resources_left_.contains(resource)) resources_left_[resource] -= amount * nodes;
  }
}

std::optional<NoScaleUpReason> Allowance::refusal(const Candidate& group) const {
  if (group.stop) return *group.stop;
  if (group.target + added(group) >= group.max) return GroupSkipReason::MaxSize;
  if (nodes_left_ <= 0) return GroupSkipReason::MaxNodesTotal;
  for (const auto& [resource, amount] : group.cost) {
    const Quantity* left = resources_left_.find(resource);
    if (left != nullptr && amount > *left) return ResourceLimitReached{resource};
  }
  if (added(group) >= most_per_group_) return GroupSkipReason::MaxNodesPerScaleUp;
  return std::nullopt;
}

void Allowance::spend(const Candidate& group) {
  ++added_[group.index];
  --nodes_left_;
  charge(group.cost, 1);
}

}  // namespace stepdown
