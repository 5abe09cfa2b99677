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

std::vector<const Pod*> Growth::pods() const {
  std::vector<const Pod*> pods;
  for (const Need& each : needs) {
    if (each.origin != Origin::Headroom) pods.push_back(each.pod);
  }
  return pods;
}

std::vector<Unmet> ScaleUpPlan::unmet_pods() const {
  std::vector<Unmet> of_pods;
  std::ranges::copy_if(unmet, std::back_inserter(of_pods), is_waiting_pod, &Unmet::origin);
  return of_pods;
}

std::string sentence(const NoScaleUpReason& cause) {
  return match(
      cause, [](GroupSkipReason stop) { return say(stop); },
      [](const ResourceLimitReached& limit) { return fmt::format("max cluster {} limit reached", limit.resource); },
      [](const CannotGrow& refusal) { return fmt::format("unable to grow because {}", refusal.why); },
      [](const DidNotHelp& hold) { return hold.why.str(); },
      [](const FilterFailure& failure) { return fmt::format("where {}", sentence(failure)); });
}

std::string sentence(const Unmet& unmet) {
  if (unmet.pin) return fmt::format("it is pinned by {}, so no new node could help", describe(unmet.pin->cause));
  if (unmet.stalled) return say(*unmet.stalled);
  if (unmet.reasons.empty()) return "there are no node groups";
  std::vector<std::string> counted;
  for (const auto& [cause, groups] : unmet.reasons) {
    counted.push_back(fmt::format("{} {}", groups, sentence(cause)));
  }
  return fmt::to_string(fmt::join(counted, ", "));
}

}  // namespace stepdown
