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

std::vector<Wait> explain_waits(const All<Pod>& pods, const ScaleUpPlan& plan, const ClusterState& cluster,
                                const ScaleUpMemory& memory, const ClusterPolicy& policy, bool stale) {
  static const WaitReason gated{WaitCause::Gated, {}, "it has scheduling gates"};
  static const WaitReason expendable{WaitCause::NoRoom, {}, "its priority is too low for a node to be bought"};
  static const WaitReason halted{WaitCause::Halted, {}, "the provider has not been heard from lately"};
  static const WaitReason untaken{WaitCause::Scheduler, {}, "the scheduler has yet to place it"};

  // By key, because the plan may have a changed copy of the pod.
  std::unordered_map<std::string, WaitReason> planned;
  for (const Unmet& unmet : plan.unmet_pods()) {
    const WaitReason reason = wait_reason(unmet, cluster);
    for (const Pod* pod : unmet.pods) planned.emplace(pod->key(), reason);
  }
  if (plan.new_group) {
    for (const Pod* pod : plan.new_group->pods()) planned.emplace(pod->key(), booting(plan.new_group->group));
  }
  std::unordered_map<Symbol, WaitReason> boots;
  for (const GroupState& group : cluster.groups) boots.emplace(group.id(), booting(group.id()));

  const auto reason_for = [&](const Pod& pod) {
    if (pod.scheduling == Scheduling::Gated) return gated;
    if (pod.spec->priority < policy.expendable_priority_cutoff) return expendable;
    if (stale && pod.scheduling == Scheduling::Unschedulable) return halted;
    const std::string key = pod.key();
    if (const auto found = planned.find(key); found != planned.end()) return found->second;
    const auto history = memory.pods.find(key);
    if (history == memory.pods.end() || !history->second.purchase) return untaken;
    const auto boot = boots.find(history->second.purchase->group);
    return boot != boots.end() ? boot->second : untaken;
  };
  std::vector<Wait> waits;
  for (const PodPtr& pod : pods) {
    if (pod->pending()) waits.push_back({pod.get(), reason_for(*pod)});
  }
  std::ranges::sort(waits, {},
                    [](const Wait& wait) { return std::tie(wait.pod->created, wait.pod->ns, wait.pod->name); });
  return waits;
}

}  // namespace stepdown
