#include "core/waiting/wait.hpp"

#include <algorithm>
#include <unordered_map>

#include <fmt/ranges.h>

#include "core/model/overloaded.hpp"

namespace stepdown {
namespace {

struct WaitCauseText {
  std::string_view name;
  std::string_view cure;
};

WaitCauseText text_of(WaitCause cause) {
  switch (cause) {
    case WaitCause::Scheduler: return {"scheduler", ""};
    case WaitCause::Boot: return {"boot", "wait for the node, or keep room warm with --headroom"};
    case WaitCause::GroupFull: return {"group_full", "raise the group's maximum, or wait for builds to end"};
    case WaitCause::Backoff: return {"backoff", "mend what makes the group fail, or add another to fall back on"};
    case WaitCause::Quota: return {"quota", "raise the limit, or wait for builds to end"};
    case WaitCause::Pinned: return {"pinned", ""};
    case WaitCause::NoRoom: return {"no_room", ""};
    case WaitCause::Gated: return {"gated", ""};
    case WaitCause::Placing: return {"placing", "wait a moment"};
    case WaitCause::ResourceQuota:
      return {"resource_quota",
              "raise the quota, or wait for builds to end; a lower maxRunners keeps waiting runners from taking quota"};
    case WaitCause::Halted: break;
  }
  return {"halted", "see the controller's log for what has stopped it"};
}

// In the words of Google and of Amazon. Cluster API passes on those of its cloud.
bool is_quota(const ProviderFault& fault) {
  std::string text = fault.code + " " + fault.message;
  for (char& letter : text) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  const std::array words{"quota", "vcpulimitexceeded", "vcpu limit", "instancelimitexceeded", "countexceeded"};
  return std::ranges::any_of(words, [&](const char* word) { return text.find(word) != std::string::npos; });
}

WaitReason reason_of_refusal(const GroupState& group, const NoScaleUpReason& refusal) {
  const auto because = [&](WaitCause cause, std::string_view what) {
    return WaitReason{cause, group.id(), fmt::format("the group {} {}", group.id(), what)};
  };
  const auto is = [&](GroupSkipReason reason) { return refusal == NoScaleUpReason{reason}; };
  if (is(GroupSkipReason::MaxSize)) {
    return because(WaitCause::GroupFull, fmt::format("is at its maximum of {}", group.group->max));
  }
  if (is(GroupSkipReason::BackedOff) && group.backoff) {
    const ProviderFault& fault = group.backoff->fault;
    return because(is_quota(fault) ? WaitCause::Quota : WaitCause::Backoff,
                   fmt::format("is backed off ({:.200})", fault.message));
  }
  const bool at_limit = is(GroupSkipReason::MaxNodesTotal) || std::holds_alternative<ResourceLimitReached>(refusal);
  const bool halted = is(GroupSkipReason::ClusterUnhealthy) || is(GroupSkipReason::NoReadyNode);
  const WaitCause cause = at_limit ? WaitCause::Quota : halted ? WaitCause::Halted : WaitCause::Backoff;
  return because(cause, fmt::format("does not grow ({})", sentence(refusal)));
}

WaitReason booting(const Symbol& group) {
  return {WaitCause::Boot, group, fmt::format("a node of the group {} is on its way", group)};
}

}  // namespace

std::string_view name_of(WaitCause cause) { return text_of(cause).name; }

std::string_view cure(WaitCause cause) { return text_of(cause).cure; }

WaitReason wait_reason(const Unmet& unmet, const ClusterState& cluster) {
  if (unmet.pin) return {WaitCause::Pinned, {}, sentence(unmet)};
  if (unmet.stalled) {
    const auto* starting = std::get_if<StillStarting>(&*unmet.stalled);
    if (starting == nullptr) return {WaitCause::Scheduler, {}, sentence(unmet)};
    const auto group = cluster.nodes.at(starting->node).group;
    return {WaitCause::Boot, group ? cluster.groups[*group].id() : Symbol{}, sentence(unmet)};
  }
  if (unmet.suitable.empty()) {
    const std::string groups = cluster.has_provider ? ", and no group would help: " + sentence(unmet) : "";
    return {WaitCause::NoRoom, {}, "no node has room" + groups};
  }
  std::optional<WaitReason> chief;
  std::vector<Symbol> messages;
  for (const auto& [id, refusal] : unmet.suitable) {
    const WaitReason reason = reason_of_refusal(*std::ranges::find(cluster.groups, id, &GroupState::id), refusal);
    // A fault says more than a full group beside it, which may be full only for that reason.
    if (!chief || (chief->cause == WaitCause::GroupFull && reason.cause != WaitCause::GroupFull)) chief = reason;
    if (messages.size() < 3) messages.push_back(reason.message);
  }
  return {chief.value().cause, chief.value().group, fmt::to_string(fmt::join(messages, " and "))};
}

std::vector<Wait> explain_waits(const All<Pod>& pods, const RunsPlan& runs, const ScaleUpPlan& plan,
                                const ClusterState& cluster, const ClusterPolicy& policy, bool stale) {
  static const WaitReason gated{WaitCause::Gated, {}, "it has scheduling gates"};
  static const WaitReason expendable{WaitCause::NoRoom, {}, "its priority is too low for a node to be bought"};
  static const WaitReason halted{WaitCause::Halted, {}, "the provider has not been heard from lately"};
  static const WaitReason untaken{WaitCause::Scheduler, {}, "the scheduler has yet to place it"};

  std::vector<WaitReason> unmet;
  for (const Unmet& each : plan.unmet) unmet.push_back(wait_reason(each, cluster));
  const auto of_need = [&](const Pod& pod) {
    if (pod.scheduling == Scheduling::Gated) return gated;
    if (pod.spec->priority < policy.expendable_priority_cutoff) return expendable;
    if (stale && pod.scheduling == Scheduling::Unschedulable) return halted;
    if (const auto* not_met = plan.answer<need::NotMet>(pod)) return unmet[not_met->why];
    const auto* bought = plan.answer<need::Bought>(pod);
    return bought != nullptr ? booting(bought->group) : untaken;
  };
  const auto of_pod = [&](const Pod& pod) -> WaitReason {
    const auto found = runs.held.find(&pod);
    if (found == runs.held.end()) return of_need(pod);
    const auto& [cause, message, since, need] = found->second;
    if (need == nullptr)
      return {cause == HeldRun::Cause::Quota ? WaitCause::ResourceQuota : WaitCause::Placing, {}, message};
    const WaitReason reason = of_need(*need);
    return {reason.cause, reason.group, fmt::format("{}; {}", message, reason.message)};
  };

  std::vector<Wait> waits;
  for (const PodPtr& pod : pods) {
    if (!pod->pending()) continue;
    const auto anchor = runs.following.find(pod.get());
    if (anchor != runs.following.end() && anchor->second->pending()) {
      const WaitReason reason = of_pod(*anchor->second);
      waits.push_back({pod.get(),
                       {reason.cause, reason.group,
                        fmt::format("its anchor {} has no node yet: {}", anchor->second->name, reason.message)}});
    } else {
      waits.push_back({pod.get(), of_pod(*pod)});
    }
  }
  std::ranges::sort(waits, {},
                    [](const Wait& wait) { return std::tie(wait.pod->created, wait.pod->ns, wait.pod->name); });
  return waits;
}

}  // namespace stepdown
