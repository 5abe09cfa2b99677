#include "core/scaledown/minimums.hpp"

#include <algorithm>

namespace stepdown {

Minimums::Minimums(const ClusterState& cluster, int min_nodes) : cluster_(cluster), min_nodes_(min_nodes) {
  // Someone else may have lowered a target, and the nodes that it costs have not gone yet.
  for (const GroupState& group : cluster.groups) {
    group_nodes_.push_back(std::min(0, group.target - static_cast<int>(group.nodes.size())));
  }
  cordoned_.resize(group_nodes_.size());
}

void Minimums::add(const Node& node, bool managed) { change(node, 1, managed); }

void Minimums::change(const Node& node, int sign, bool managed) {
  const NodeState& state = cluster_.of(node);
  if (state.group) group_nodes_[*state.group] += sign;
  if (node.cordoned) {
    if (state.group) cordoned_[*state.group] += sign;
    return;
  }
  if (managed && state.readiness == Readiness::Ready) ready_nodes_ += sign;
  if (cluster_.limits.min.empty()) return;
  for (const auto& [resource, amount] : limited_resources(node, cluster_.gpu_label)) {
    resources_[resource] += amount * sign;
  }
}

std::optional<UnremovableReason> Minimums::forbid(const Node& node) const {
  const NodeState& state = cluster_.of(node);
  if (state.group) {
    const NodeGroup& group = *cluster_.groups[*state.group].group;
    // The cloud counts a cordoned node, and would refuse to go below the minimum.
    const int counted = group_nodes_[*state.group] - (node.cordoned ? 0 : cordoned_[*state.group]);
    if (counted <= group.min) return unremovable::NodeGroupMinSizeReached{group.id, group.min};
  }
  return forbid_for_cluster(node);
}

std::optional<UnremovableReason> Minimums::forbid_for_cluster(const Node& node) const {
  if (node.cordoned) return std::nullopt;
  const NodeState& state = cluster_.of(node);
  if (state.readiness == Readiness::Ready && ready_nodes_ <= min_nodes_) {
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
