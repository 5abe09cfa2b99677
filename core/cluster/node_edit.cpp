#include "core/cluster/node_edit.hpp"

#include "core/cluster/marks.hpp"

namespace stepdown {

std::optional<Taint> TaintChange::taint() const {
  if (!since) return std::nullopt;
  return Taint{key, std::to_string(unix_seconds(*since)),
               key == kDeletionTaint || key == kSickTaint ? Effect::NoSchedule : Effect::PreferNoSchedule};
}

NodeEdit retaint_edit(const Symbol& node, std::vector<TaintChange> changes) {
  NodeEdit edit{.node = node, .taints = std::move(changes)};
  for (const TaintChange& change : edit.taints) {
    const auto while_set = [&](const Symbol& value) { return change.since ? std::optional{value} : std::nullopt; };
    if (change.key == kSoftTaint) edit.annotations[kSoftTaintedAnnotation] = while_set("true");
    if (change.key != kDeletionTaint) continue;
    edit.annotations[kRemovalAnnotation] = while_set(kRemovalDraining);
    edit.labels[kRemovalLabel] = while_set("true");
  }
  return edit;
}

}  // namespace stepdown
