#include "core/scaledown/minimums.hpp"

#include <algorithm>

namespace stepdown {

Minimums::Minimums(const ClusterState& cluster, const Ledger& ledger, const ClusterPolicy& policy, int min_nodes)
    : cluster_(cluster), min_nodes_(min_nodes) {
  // Someone else may have lowered a target, and the nodes that it costs have not gone yet.
  for (const GroupState& group : cluster.groups) {
    group_nodes_.push_back(std::min(0, group.target - static_cast<int>(group.nodes.size())));
  }
  out_of_use_.resize(group_nodes_.size());
  for (NodeId id = 0; id < ledger.size(); ++id) {
    if (ledger.present(id)) change(ledger.node(id), 1, cluster.manages(ledger.node(id), policy));
  }
}

void Minimums::change(const Node& node, int sign, bool managed) {
  const NodeState& state = cluster_.of(node);
  if (state.group) group_nodes_[*state.group] += sign;
  if (!is_in_use(node)) {
    if (state.group) out_of_use_[*state.group] += sign;
    return;
  }
  if (managed) ready_nodes_ += sign;
  if (cluster_.limits.min.empty()) return;
  for (const auto& [resource, amount] : limited_resources(node, cluster_.gpu_label)) {
    resources_[resource] += amount * sign;
  }
}

void Minimums::set_aside(const Node& node) {
  take(node);
  if (const auto group = cluster_.of(node).group) {
    ++group_nodes_[*group];
    ++out_of_use_[*group];
  }
}

std::optional<UnremovableReason> Minimums::forbid(const Node& node) const {
  const NodeState& state = cluster_.of(node);
  if (state.group) {
    const NodeGroup& group = *cluster_.groups[*state.group].group;
    // The cloud counts every node, and would refuse to go below the minimum.
    const int counted = group_nodes_[*state.group] - (is_in_use(node) ? out_of_use_[*state.group] : 0);
    if (counted <= group.min) return unremovable::NodeGroupMinSizeReached{group.id, group.min};
  }
  return forbid_for_cluster(node);
}

std::optional<UnremovableReason> Minimums::forbid_for_cluster(const Node& node) const {
  if (!is_in_use(node)) return std::nullopt;
  if (ready_nodes_ <= min_nodes_) {
    return unremovable::NodeGroupMinSizeReached{{}, min_nodes_};
  }
  if (cluster_.limits.min.empty()) return std::nullopt;
  for (const auto& [resource, amount] : limited_resources(node, cluster_.gpu_label)) {
    const Quantity min = cluster_.limits.min.get(resource);
    if (!amount.is_zero() && resources_.get(resource) - amount < min) {
      return unremovable::MinimalResourceLimitExceeded{resource, min};
    }
  }
  return std::nullopt;
}

}  // namespace stepdown
