#pragma once

#include <span>

#include "core/model/objects.hpp"

namespace stepdown::simulation {

struct Host {
  const Node* node = nullptr;
  Resources used;
};

// kube-scheduler's choice, for pods that ask only for resources: the fewest PreferNoSchedule taints, and then the node
// with the most cpu free, or the fullest if it packs. Null if none fits. It shares no code with core/fit.
[[nodiscard]] const Node* choose_node(const Pod& pod, std::span<const Host> hosts, bool packs);

}  // namespace stepdown::simulation
