#pragma once

#include <span>

#include "core/model/objects.hpp"
#include "core/runs/fill_order.hpp"
#include "simulation/chance.hpp"

namespace stepdown::simulation {

struct Host {
  const Node* node = nullptr;
  Resources used;
};

// kube-scheduler's choice for a pod that asks only for resources and prefers these hosts, by its default plugins and
// their weights. With `packs`, NodeResourcesFit scores by MostAllocated. Null if no node fits. It shares no code with
// core/fit, which the promises would otherwise check against itself.
[[nodiscard]] Host* choose_node(const Pod& pod, const FillOrder& preferred, std::span<Host> hosts, bool packs,
                                Chance& chance);

}  // namespace stepdown::simulation
