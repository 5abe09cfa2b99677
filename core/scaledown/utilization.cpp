#include "core/scaledown/utilization.hpp"

namespace stepdown {

Utilization utilization(const Node& node, std::span<const Pod* const> pods, const UtilizationRules& rules) {
  Resources requested;
  Resources room = node.allocatable;
  for (const Pod* pod : pods) {
    if ((rules.ignore_daemonsets && pod->traits->daemon) || (rules.ignore_mirror_pods && pod->traits->mirror)) {
      room -= pod->spec->request;
    } else {
      requested += pod->spec->request;
    }
  }
  const auto of = [&](const Symbol& resource) {
    return Utilization{resource, ratio(requested.get(resource), room.get(resource))};
  };
  if (rules.gpu) return of(*rules.gpu);
  Utilization cpu = of(kCpu);
  Utilization memory = of(kMemory);
  return cpu.share >= memory.share ? cpu : memory;
}

}  // namespace stepdown
