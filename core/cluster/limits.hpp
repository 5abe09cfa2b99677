#pragma once

// Bounds on the cluster's total cores, memory and GPUs.

#include <optional>

#include "core/model/node.hpp"

namespace stepdown {

// Both lists are by "cpu", "memory" or a GPU type. What is absent is unbounded.
struct ResourceLimits {
  ResourceList min;
  ResourceList max;

  // These limits, with `defaults` for whatever they leave out.
  [[nodiscard]] ResourceLimits over(const ResourceLimits& defaults) const;
};

// The resource under which the node advertises GPUs, if it has any to give.
[[nodiscard]] std::optional<Symbol> gpu_resource(const Node& node);

// A virtual kubelet's node is no machine, and its capacity is made up. It counts against no limit.
[[nodiscard]] bool is_virtual(const Node& node);

// What a node counts for under the limits. Its GPU type is its value of the provider's `gpu_label`.
[[nodiscard]] ResourceList limited_resources(const Node& node, const Symbol& gpu_label);

}  // namespace stepdown
