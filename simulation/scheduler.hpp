#pragma once

#include <span>

#include "core/model/objects.hpp"
#include "core/packing/fill_order.hpp"
#include "simulation/chance.hpp"

namespace stepdown::simulation {

struct Host {
  const Node* node = nullptr;
  Resources used;
  std::vector<const Pod*> pods;  // those that a waiting pod could preempt
};

// kube-scheduler's choice for a pod that asks only for resources and prefers these hosts, by its default plugins and
// their weights. With `packs`, NodeResourcesFit scores by MostAllocated. Null if no node fits. It shares no code with
// core/fit, which the promises would otherwise check against itself.
[[nodiscard]] Host* choose_node(const Pod& pod, const FillOrder& preferred, std::span<Host> hosts, bool packs,
                                Chance& chance);

// The fewest pods of a lower priority whose going would let the pod fit one of the hosts. None if there are none.
[[nodiscard]] std::vector<const Pod*> choose_victims(const Pod& pod, std::span<const Host> hosts);

// Whether the node's cordon and taints let the pod in.
[[nodiscard]] bool admits(const Node& node, const Pod& pod);

}  // namespace stepdown::simulation
