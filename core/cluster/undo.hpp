#pragma once

// What a controller that steered or scaled leaves behind when the next one only observes.

#include <array>
#include <optional>

#include "core/cluster/marks.hpp"
#include "core/cluster/node_edit.hpp"
#include "core/model/objects.hpp"

namespace stepdown {

// These are ours alone, so they may be lifted with no annotation to say so.
inline const std::array kSteeringTaints{kRetiringTaint, kReplacingTaint, kSickTaint};

// Which of the two taints that we share with Cluster Autoscaler are ours.
enum class SharedTaints : std::uint8_t { None, Annotated, All };

// The changes that lift every taint that may be ours, whether the node shows it or not.
[[nodiscard]] std::vector<TaintChange> taints_to_lift(const Node& node, SharedTaints ours);

// The edit that takes our taints and our cordon off the node, if it has any. What we share with Cluster Autoscaler goes
// only where an annotation says that it is ours. A node that the cloud may be deleting stays as it is.
[[nodiscard]] std::optional<NodeEdit> undoing_edit(const Node& node);

// Whether there is such a node, a closed node, a held pod or a placeholder.
[[nodiscard]] bool has_leftovers(const Objects& objects);

}  // namespace stepdown
