#include "core/scaledown/steering.hpp"

#include <algorithm>

#include "core/cluster/marks.hpp"

namespace stepdown {
namespace {

bool bears(const Node& node, const TaintChange& wanted) {
  if (!wanted.since) return node.find_taint(wanted.key) == nullptr;
  const auto since = taint_time(node, wanted.key);
  return since && unix_seconds(*since) == unix_seconds(*wanted.since);
}

// The first release did not annotate its soft taint, but gave both taints the same time.
bool left_group_with_soft_taint(const NodeVerdict& judged) {
  const Node& node = *judged.node;
  if (!judged.group.empty()) return false;
  if (node.annotations.contains(kSoftTaintedAnnotation)) return true;
  const auto* stays = judged.as<verdict::Unremovable>();
  const auto since = taint_time(node, kSoftTaint);
  return stays != nullptr && std::holds_alternative<unremovable::NotAutoscaled>(stays->why) && since &&
         since == taint_time(node, kRetiringTaint);
}

}  // namespace

std::vector<Retaint> plan_taints(std::span<const NodeVerdict> verdicts, const ScaleDownPolicy& policy, bool lift_all) {
  std::vector<Retaint> retaints;
  int soft_taints_left = policy.max_soft_taints;
  for (const NodeVerdict& judged : verdicts) {
    if (judged.as<verdict::Deleting>() != nullptr && !lift_all) continue;
    const auto replaced_since = judged.replacement && !lift_all ? judged.replacement->since() : std::nullopt;
    const auto since = lift_all || replaced_since ? replaced_since : judged.spare_since();
    const auto* retiring = judged.as<verdict::Retiring>();
    const TaintChange ours{kRetiringTaint, policy.retire ? since : std::nullopt};
    const TaintChange soft{kSoftTaint, retiring != nullptr && retiring->reserve ? std::nullopt : since};

    Retaint retaint{judged.node->name};
    if (!bears(*judged.node, ours)) retaint.changes.push_back(ours);
    if (const TaintChange replacing{kReplacingTaint, replaced_since}; !bears(*judged.node, replacing)) {
      retaint.changes.push_back(replacing);
    }
    if (left_group_with_soft_taint(judged)) retaint.changes.push_back({kSoftTaint});
    if (!judged.group.empty() && !bears(*judged.node, soft) && (!soft.since || soft_taints_left > 0)) {
      soft_taints_left -= soft.since ? 1 : 0;
      retaint.changes.push_back(soft);
    }
    if (!retaint.changes.empty()) retaints.push_back(std::move(retaint));
  }
  std::ranges::stable_partition(retaints, [](const Retaint& retaint) { return !retaint.changes.front().since; });
  return retaints;
}

}  // namespace stepdown
