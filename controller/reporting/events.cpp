#include "controller/reporting/events.hpp"

#include "controller/reporting/replacement_events.hpp"
#include "core/model/overloaded.hpp"

namespace stepdown {
namespace {

using kube::Event;
using enum kube::EventType;

kube::ObjectRef about(const PodRef& pod) { return {"Pod", pod.ns.str(), pod.name.str(), pod.uid.str()}; }
kube::ObjectRef about(const Pod& pod) { return about(PodRef::of(pod)); }
kube::ObjectRef about(const Node& node) { return {"Node", "", node.name.str(), node.uid}; }
kube::ObjectRef about(const RemovalOrder& order) { return {"Node", "", order.node.str(), order.node_uid}; }

Event pod_event(const Pod& pod, kube::EventType type, const char* reason, std::string message) {
  return {about(pod), type, reason, std::move(message), job_in_words(pod)};
}

// What must change for a node's verdict to be news. Empty for the verdicts that need no explaining.
std::string news_key(const NodeVerdict& judged) {
  const auto* unremovable = judged.as<verdict::Unremovable>();
  if (unremovable == nullptr) return judged.spare_since() ? std::string{name_of(judged.verdict)} : "";
  const UnremovableReason& why = unremovable->why;
  if (std::holds_alternative<unremovable::NotUnderutilized>(why) ||
      std::holds_alternative<unremovable::NotAutoscaled>(why) || std::holds_alternative<unremovable::NotStarted>(why)) {
    return "";
  }
  return std::string{std::holds_alternative<unremovable::BlockedByPod>(why) ? name_of(judged.blockers.front().reason)
                                                                            : name_of(why)};
}

Event verdict_event(const NodeVerdict& judged) {
  const kube::ObjectRef node = about(*judged.node);
  if (judged.as<verdict::Unneeded>() != nullptr) return {node, Normal, "Unneeded", "the cluster can do without it"};
  const UnremovableReason why = *judged.reason();
  if (judged.as<verdict::Retiring>() != nullptr) {
    return {node, Normal, "Retiring", "the cluster can spare it once its builds end: " + sentence(why, judged)};
  }
  return {node, Normal, "ScaleDownBlocked", fmt::format("{}: {}", name_of(why), sentence(why, judged))};
}

Events cloud_events(const answer::Cloud& cloud, const kube::ObjectRef& status) {
  if (std::holds_alternative<outcome::Outdated>(cloud.outcome)) return {};
  const auto [done, failed, what] = match(
      cloud.command,
      [](const Resize& resize) {
        const bool grows = resize.to > resize.from;
        return std::tuple{grows ? "ScaledUpGroup" : "FixedGroupSize",
                          grows ? "FailedToScaleUpGroup" : "FailedToFixGroupSize",
                          fmt::format("size of group {} from {} to {}", resize.group, resize.from, resize.to)};
      },
      [](const DeleteInstance& deletion) {
        return std::tuple{"DeleteUnregistered", "DeleteUnregisteredFailed",
                          fmt::format("instance {} of group {}, which has no node", deletion.instance, deletion.group)};
      },
      [](const CreateGroup& creation) {
        return std::tuple{"CreatedNodeGroup", "FailedToCreateNodeGroup", "group " + creation.group.str()};
      },
      [](const DeleteGroup& deletion) {
        return std::tuple{"DeletedNodeGroup", "FailedToDeleteNodeGroup", "group " + deletion.group.str()};
      });
  if (const auto* refusal = std::get_if<outcome::Failed>(&cloud.outcome)) {
    return {{status, Warning, failed, fmt::format("{}: {}", what, refusal->fault.message)}};
  }
  if (const auto* unknown = std::get_if<outcome::Unknown>(&cloud.outcome)) {
    return {{status, Warning, "NoAnswerFromProvider", fmt::format("{}: {}", what, unknown->fault.message)}};
  }
  return {{status, Normal, done, what}};
}

const char* failure_reason(const ClusterWrite& write) {
  return match(
      write, [](const Retaint&) { return "FailedToTaint"; },
      [](const DismissRunner&) { return "FailedToDismissRunner"; },
      [](const Eviction&) { return "FailedToEvictStalledBuild"; },
      [](const WriteOffer&) { return "FailedToAdvertiseRoom"; },
      [](const SetProtection&) { return "FailedToSetProtection"; },
      [](const ExplainHold&) { return "FailedToExplainHold"; },
      [](const ProfileWrite&) { return "FailedToStoreProfile"; }, [](const auto&) { return "FailedToMigrate"; });
}

Event run_call_event(const answer::RunCallFailed& failure, const kube::ObjectRef& status) {
  const std::string& fault = failure.fault;
  return match(
      failure.call,
      [&](const NodeEdit& edit) {
        return Event{{"Node", "", edit.node.str(), edit.uid}, Warning, "FailedToTaint", fault};
      },
      [&](const LetIn& edit) { return Event{about(edit.pod), Warning, "FailedToLetIn", fault}; },
      [&](const Eviction& eviction) { return pod_event(*eviction.pod, Warning, "FailedToMakeRoom", fault); },
      [&](const CreatePlaceholder&) { return Event{status, Warning, "FailedToCreatePlaceholder", fault}; },
      [&](const DeletePlaceholder&) { return Event{status, Warning, "FailedToDeletePlaceholder", fault}; },
      [&](const SetRunResources&) { return Event{status, Warning, "FailedToMigrate", fault}; });
}

Events notice_events(const RunNotice& notice) {
  const auto event = [&](kube::EventType type, const char* reason, std::string_view lead = "") {
    return Events{{about(notice.pod), type, reason, fmt::format("{}{}", lead, notice.message), notice.job}};
  };
  switch (notice.kind) {
    case RunNotice::Kind::BadDemand: return event(Warning, "BadRunDemand");
    case RunNotice::Kind::LetGo: return event(Warning, "RunLetGo", "its run starts without the room that it needs: ");
    case RunNotice::Kind::Missed: return event(Warning, "RunMissedNode");
    case RunNotice::Kind::RoomTaken: return event(Warning, "BookedRoomTaken");
    case RunNotice::Kind::Evicted: return event(Normal, "EvictedForRun");
    case RunNotice::Kind::Booked: break;
  }
  return {};
}

Events removal_events(const answer::Removed& removal, const kube::ObjectRef& status) {
  const auto& [order, result] = removal;
  if (order.node.empty()) return result.outcome ? cloud_events({*order.command, *result.outcome}, status) : Events{};
  Events events;
  if (result.end == RemovalEnd::Removed) {
    events.push_back({about(order), Normal, "ScaleDown", "node removed"});
    events.push_back({status, Normal, order.empty() ? "ScaleDownEmpty" : "ScaleDown",
                      fmt::format("Scale-down: node {} removed", order.node)});
  } else if (result.end == RemovalEnd::Aborted) {
    events.push_back({about(order), Normal, "ScaleDownAborted", "the node stays: " + result.why});
  } else {
    events.push_back(
        {about(order), Warning, "ScaleDownFailed", fmt::format("{}: {}", name_of(result.end), result.why)});
  }
  for (const PodPtr& build : result.lost_builds) {
    const std::string message =
        fmt::format("{} was lost with {}, which had long been unready", build->key(), order.node);
    events.push_back(pod_event(*build, Warning, "BuildLost", message));
    events.push_back({about(order), Warning, "BuildLost", message});
  }
  return events;
}

}  // namespace

Events Announcer::verdicts(const Plan& plan, ControllerRole role) {
  Events events;
  const auto before = std::exchange(announced_, {});
  for (const NodeVerdict& judged : plan.nodes) {
    const Symbol& name = judged.node->name;
    const auto last = before.find(name);
    const std::string said = last != before.end() ? last->second : "";
    if (judged.replacement() != nullptr && role != ControllerRole::Observe) {
      Event event = replacement_event(judged);
      announced_.emplace(name, event.message);
      if (event.message != said) events.push_back(std::move(event));
      continue;
    }
    // A CI node is busy one minute and blocked by a build the next. Busy is no news, so neither is the way back.
    const std::string news =
        judged.spare_since() && (role == ControllerRole::Observe || plan.halt) ? "" : news_key(judged);
    if (!news.empty() && news != said) events.push_back(verdict_event(judged));
    if (const std::string& latest = news.empty() ? said : news; !latest.empty()) announced_.emplace(name, latest);
  }
  return events;
}

Events Announcer::actions(const Plan& plan) const {
  Events events;
  const ScaleUpPlan& up = plan.scale_up;
  for (const Growth& growth : up.growths) {
    const std::string message = fmt::format("pod triggered scale-up: [{{{} {}->{} (max: {})}}]", growth.group,
                                            growth.from, growth.from + growth.add, growth.max);
    for (const auto& [pod, origin] : growth.needs) {
      if (is_waiting_pod(origin)) events.push_back(pod_event(*pod, Normal, "TriggeredScaleUp", message));
    }
    if (growth.instead_of.empty()) continue;
    events.push_back(
        {status_, Warning, "FallbackScaleUp",
         fmt::format("group {} grows in place of {}, which failed", growth.group, fmt::join(growth.instead_of, ", "))});
  }
  for (const auto& [group, node, difference] : up.differences) {
    events.push_back({status_, Warning, "NodeDidNotHelp",
                      fmt::format("node {} is not as the template of group {} promised: {}", node, group, difference)});
  }
  for (const Unmet& unmet : up.unmet_pods()) {
    const std::string message = "pod didn't trigger scale-up: " + why_no_scale_up(unmet.why);
    for (const Pod* pod : unmet.pods) events.push_back(pod_event(*pod, Normal, "NotTriggerScaleUp", message));
  }
  if (up.max_nodes_total_reached) {
    events.push_back({status_, Warning, "MaxNodesTotalReached", "pods wait because --max-nodes-total is reached"});
  }
  if (!plan.cluster.healthy) {
    events.push_back({status_, Warning, "ClusterUnhealthy", "too many nodes are unready, so scaling has stopped"});
  }
  for (const RemovalOrder& order : plan.removals) {
    if (order.node.empty() || !order.command) continue;
    const std::string what =
        order.empty() ? "removing it" : fmt::format("removing it, with {} to evict", order.evictions.size());
    events.push_back({about(order), Normal, "ScaleDown", order.resumed ? "resuming its removal" : what});
  }
  return events;
}

Events Announcer::kept_instances(const Plan& plan) {
  Events events;
  const auto before = std::exchange(kept_announced_, {});
  for (const UnregisteredInstance& each : plan.cleanup.unregistered) {
    if (!each.failed || !each.kept) continue;
    const std::string message = fmt::format("instance {} of group {} has no node, and is left alone: {}",
                                            each.instance->id, each.group, each.kept->message);
    if (!before.contains(message)) events.push_back({status_, Warning, "UnregisteredInstanceKept", message});
    kept_announced_.insert(message);
  }
  return events;
}

Events Announcer::answered(const Answer& answer) const {
  return match(
      answer, [&](const answer::Cloud& cloud) { return cloud_events(cloud, status_); },
      [&](const answer::Removed& removal) { return removal_events(removal, status_); },
      [](const answer::Evicted& eviction) {
        return eviction.fault
                   ? Events{pod_event(*eviction.pod, Warning, "ScaleDownFailed", *eviction.fault)}
                   : Events{pod_event(*eviction.pod, Normal, "ScaleDown", "deleting pod for node scale down")};
      },
      [&](const answer::RunCallFailed& failure) { return Events{run_call_event(failure, status_)}; },
      [](const RunNotice& notice) { return notice_events(notice); },
      [&](const answer::WriteFailed& failure) {
        return Events{{status_, Warning, failure_reason(failure.write), failure.fault}};
      });
}

Events Announcer::disrupted(const DisruptedBuild& build) {
  std::string message =
      build.cause == DisruptionCause::Refused
          ? fmt::format("the kubelet of {} refused it", build.pod->node)
          : fmt::format("it was ended on {}, not by stepdown ({})", build.pod->node, name_of(build.cause));
  if (!build.reason.empty()) message += fmt::format(": {:.100}", build.reason);
  return {pod_event(*build.pod, Warning, "BuildDisrupted", message)};
}

Events Announcer::failed(const GroupFailure& failure) const {
  return {{status_, Warning, failure.fault.code == "timeout" ? "ScaleUpTimedOut" : "ScaleUpFailed",
           fmt::format("group {} is backed off: {}", failure.group, failure.fault.message)}};
}

}  // namespace stepdown
