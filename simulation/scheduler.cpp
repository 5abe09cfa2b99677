#include "simulation/scheduler.hpp"

#include <algorithm>

namespace stepdown::simulation {

const Node* choose_node(const Pod& pod, std::span<const Host> hosts, bool packs) {
  const bool tolerant = !pod.spec->node_rules->tolerations.empty();
  const Node* best = nullptr;
  std::pair<std::ptrdiff_t, double> best_penalty;
  for (const Host& host : hosts) {
    const Node* node = host.node;
    const Resources& used = host.used;
    const auto taints = [&](Effect effect) {
      return tolerant ? 0 : std::ranges::count(node->taints, effect, &Taint::effect);
    };
    const Resources& request = pod.spec->request;
    if (!fits_in(request, node->allocatable - used) || taints(Effect::NoSchedule) > 0) continue;
    if (node->cordoned && !tolerant) continue;
    const double fullness = ratio(used.cpu + request.cpu, node->allocatable.cpu);
    const std::pair penalty{taints(Effect::PreferNoSchedule), packs ? -fullness : fullness};
    if (best != nullptr && penalty >= best_penalty) continue;
    best = node;
    best_penalty = penalty;
  }
  return best;
}

}  // namespace stepdown::simulation
