#include "tests/simulation/scheduler.hpp"

#include <algorithm>

namespace stepdown::simulation {

const Node* choose_node(const Pod& pod, std::span<const Host> hosts, bool packs) {
  const bool tolerant = !pod.spec->node_rules->tolerations.empty();
  const Node* best = nullptr;
  std::pair<std::ptrdiff_t, double> best_penalty;
  for (const auto& [node, used] : hosts) {
    const auto taints = [&](Effect effect) {
      return tolerant ? 0 : std::ranges::count(node->taints, effect, &Taint::effect);
    };
    const Quantity after = used + pod.spec->request.cpu;
    if (after > node->allocatable.cpu || taints(Effect::NoSchedule) > 0 || (node->cordoned && !tolerant)) continue;
    const double fullness = ratio(after, node->allocatable.cpu);
    const std::pair penalty{taints(Effect::PreferNoSchedule), packs ? -fullness : fullness};
    if (best != nullptr && penalty >= best_penalty) continue;
    best = node;
    best_penalty = penalty;
  }
  return best;
}

}  // namespace stepdown::simulation
