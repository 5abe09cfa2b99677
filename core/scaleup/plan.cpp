#include "core/scaleup/plan.hpp"

#include "core/model/overloaded.hpp"

namespace stepdown {
namespace {

std::string say(GroupSkipReason stop) {
  switch (stop) {
    case GroupSkipReason::ClusterUnhealthy: return "cluster has too many unready nodes";
    case GroupSkipReason::NoReadyNode: return "cluster has no ready nodes";
    case GroupSkipReason::NotReady: return "not ready for scale-up";
    case GroupSkipReason::BackedOff: return "in backoff after failed scale-up";
    case GroupSkipReason::NoTemplate: return "no node or template to model a new node on";
    case GroupSkipReason::MaxSize: return "max node group size reached";
    case GroupSkipReason::MaxNodesPerScaleUp: return "max nodes per scale-up reached";
    case GroupSkipReason::MaxNodesTotal: break;
  }
  return "max total nodes in cluster reached";
}

std::string say(const StalledOnNode& stalled) {
  return match(
      stalled,
      [](const StillStarting& starting) {
        return fmt::format("it waits for the new node {}, which may still be starting: {}", starting.node,
                           sentence(starting.failure));
      },
      [](const RefusedByScheduler& refused) {
        return fmt::format("the scheduler refuses it though the node {} has room: see its FailedScheduling events",
                           refused.node);
      });
}

}  // namespace

std::string sentence(const NoScaleUpReason& cause) {
  return match(
      cause, [](GroupSkipReason stop) { return say(stop); },
      [](const ResourceLimitReached& limit) { return fmt::format("max cluster {} limit reached", limit.resource); },
      [](const CannotGrow& refusal) { return fmt::format("unable to grow because {}", refusal.why); },
      [](const DidNotHelp& hold) { return hold.why.str(); },
      [](const FilterFailure& failure) { return fmt::format("where {}", sentence(failure)); });
}

std::string sentence(const Unhelped& unhelped) {
  if (unhelped.pin) return fmt::format("it is pinned by {}, so no new node could help", describe(unhelped.pin->cause));
  if (unhelped.stalled) return say(*unhelped.stalled);
  if (unhelped.reasons.empty()) return "there are no node groups";
  std::vector<std::string> counted;
  for (const auto& [cause, groups] : unhelped.reasons) {
    counted.push_back(fmt::format("{} {}", groups, sentence(cause)));
  }
  return fmt::to_string(fmt::join(counted, ", "));
}

}  // namespace stepdown
