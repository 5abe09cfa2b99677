#include "core/cluster/undo.hpp"

#include <algorithm>

#include "core/cluster/marks.hpp"

namespace stepdown {

std::vector<TaintChange> taints_to_lift(const Node& node, SharedTaints ours) {
  std::vector<TaintChange> taints;
  for (const Symbol& key : kSteeringTaints) taints.push_back({key});
  const auto is_ours = [&](const Symbol& annotation) {
    return ours == SharedTaints::All || (ours == SharedTaints::Annotated && node.annotations.contains(annotation));
  };
  if (is_ours(kSoftTaintedAnnotation)) taints.push_back({kSoftTaint});
  if (is_ours(kRemovalAnnotation)) taints.push_back({kDeletionTaint});
  return taints;
}

std::optional<NodeEdit> undoing_edit(const Node& node) {
  if (is_being_deleted(node)) return std::nullopt;
  std::vector<TaintChange> taints = taints_to_lift(node, SharedTaints::Annotated);
  std::erase_if(taints, [&](const TaintChange& change) {
    return std::ranges::count(kSteeringTaints, change.key) > 0 && node.find_taint(change.key) == nullptr;
  });
  if (taints.empty() && !node.annotations.contains(kCordonedAnnotation)) return std::nullopt;
  NodeEdit edit = retaint_edit(node.name, std::move(taints));
  edit.cordon = Cordon::LiftOurs;
  edit.unless_deleting = true;
  return edit;
}

bool has_leftovers(const Objects& objects) {
  const auto is_marked = [](const NodePtr& node) { return node->closed || undoing_edit(*node).has_value(); };
  const auto is_ours = [](const PodPtr& pod) { return pod->has_run_gate || pod->is_our_placeholder(); };
  return std::ranges::any_of(objects.nodes, is_marked) || std::ranges::any_of(objects.pods, is_ours);
}

}  // namespace stepdown
