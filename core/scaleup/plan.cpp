#include "core/scaleup/plan.hpp"

#include "core/model/overloaded.hpp"

namespace stepdown {
namespace {

std::string say(GroupStop stop) {
  switch (stop) {
    case GroupStop::ClusterUnhealthy: return "cluster has too many unready nodes";
    case GroupStop::NoReadyNode: return "cluster has no ready nodes";
    case GroupStop::NotReady: return "not ready for scale-up";
    case GroupStop::BackedOff: return "in backoff after failed scale-up";
    case GroupStop::NoTemplate: return "no node or template to model a new node on";
    case GroupStop::MaxSize: return "max node group size reached";
    case GroupStop::MaxNodesPerScaleUp: return "max nodes per scale-up reached";
    case GroupStop::MaxNodesTotal: break;
  }
  return "max total nodes in cluster reached";
}

}  // namespace

std::string sentence(const Obstacle& obstacle) {
  return match(
      obstacle, [](GroupStop stop) { return say(stop); },
      [](const ResourceLimitReached& limit) { return fmt::format("max cluster {} limit reached", limit.resource); },
      [](const Misfit& misfit) { return fmt::format("where {}", sentence(misfit)); });
}

std::string sentence(const Unhelped& unhelped) {
  if (unhelped.pin) return fmt::format("it is pinned by {}, so no new node could help", describe(unhelped.pin->cause));
  if (unhelped.reasons.empty()) return "there are no node groups";
  std::vector<std::string> counted;
  for (const auto& [obstacle, groups] : unhelped.reasons) {
    counted.push_back(fmt::format("{} {}", groups, sentence(obstacle)));
  }
  return fmt::to_string(fmt::join(counted, ", "));
}

}  // namespace stepdown
