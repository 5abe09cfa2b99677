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

// Since when the node should bear each of our taints. Absent: not at all.
struct WantedTaints {
  std::optional<Time> retiring;
  std::optional<Time> replacing;
  std::optional<Time> sick;
  std::optional<Time> soft;
};

WantedTaints wanted_taints(const NodeVerdict& judged, const ScaleDownPolicy& policy, Time now) {
  WantedTaints wanted;
  if (const Departure* forced = judged.replacement()) {
    wanted.replacing = forced->since();
    if (forced->bars_new_pods) wanted.sick = taint_time(*judged.node, kSickTaint).value_or(now);
  }
  const std::optional<Time> since = wanted.replacing ? wanted.replacing : judged.spare_since();
  const auto* retiring = judged.as<verdict::Retiring>();
  if (policy.retire) wanted.retiring = since;
  if (retiring == nullptr || !retiring->reserve) wanted.soft = since;
  return wanted;
}

}  // namespace

std::vector<Retaint> plan_taints(std::span<const NodeVerdict> verdicts, const ScaleDownPolicy& policy, bool lift_all,
                                 Time now) {
  std::vector<Retaint> retaints;
  int soft_taints_left = policy.max_soft_taints;
  for (const NodeVerdict& judged : verdicts) {
    if (judged.as<verdict::Deleting>() != nullptr && !lift_all) continue;
    const WantedTaints wanted = lift_all ? WantedTaints{} : wanted_taints(judged, policy, now);
    Retaint retaint{judged.node->name};
    for (const TaintChange& ours :
         {TaintChange{kRetiringTaint, wanted.retiring}, TaintChange{kReplacingTaint, wanted.replacing},
          TaintChange{kSickTaint, wanted.sick}}) {
      if (!bears(*judged.node, ours)) retaint.changes.push_back(ours);
    }
    if (left_group_with_soft_taint(judged)) retaint.changes.push_back({kSoftTaint});
    const TaintChange soft{kSoftTaint, wanted.soft};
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
