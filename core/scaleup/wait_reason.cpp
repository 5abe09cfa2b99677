#include "core/scaleup/wait_reason.hpp"

#include <absl/strings/ascii.h>
#include <fmt/ranges.h>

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
  const std::string text = absl::AsciiStrToLower(fault.code + " " + fault.message);
  const std::array words{"quota", "vcpulimitexceeded", "vcpu limit", "instancelimitexceeded", "countexceeded"};
  return std::ranges::any_of(words, [&](const char* word) { return text.find(word) != std::string::npos; });
}

bool is_cluster_limit(const NoScaleUpReason& refusal) {
  return refusal == NoScaleUpReason{GroupSkipReason::MaxNodesTotal} ||
         std::holds_alternative<ResourceLimitReached>(refusal);
}

WaitSummary summary_of_group(const waiting::NoGroupGrows::Suitable& suitable) {
  const auto because = [&](WaitCause cause, std::string_view what) {
    return WaitSummary{cause, suitable.group, fmt::format("the group {} {}", suitable.group, what)};
  };
  const auto is = [&](GroupSkipReason reason) { return suitable.refusal == NoScaleUpReason{reason}; };
  if (is(GroupSkipReason::MaxSize))
    return because(WaitCause::GroupFull, fmt::format("is at its maximum of {}", suitable.max));
  if (is(GroupSkipReason::BackedOff) && suitable.fault) {
    return because(is_quota(*suitable.fault) ? WaitCause::Quota : WaitCause::Backoff,
                   fmt::format("is backed off ({:.200})", suitable.fault->message));
  }
  const bool halted = is(GroupSkipReason::ClusterUnhealthy) || is(GroupSkipReason::NoReadyNode);
  const WaitCause cause = is_cluster_limit(suitable.refusal) ? WaitCause::Quota
                          : halted                           ? WaitCause::Halted
                                                             : WaitCause::Backoff;
  return because(cause, fmt::format("does not grow ({})", sentence(suitable.refusal)));
}

WaitSummary summary_of_groups(const waiting::NoGroupGrows& groups) {
  if (groups.suitable.empty()) {
    const std::string unsuited = groups.counts.empty() ? "" : ", and no group would help: " + why_no_scale_up(groups);
    return {WaitCause::NoRoom, {}, "no node has room" + unsuited};
  }
  WaitSummary chief = summary_of_group(groups.suitable.front());
  std::vector<Symbol> messages;
  for (const auto& suitable : groups.suitable) {
    const WaitSummary each = summary_of_group(suitable);
    // A fault says more than a full group beside it, which may be full only for that reason.
    if (chief.cause == WaitCause::GroupFull && each.cause != WaitCause::GroupFull) chief = each;
    if (messages.size() < 3) messages.push_back(each.message);
  }
  return {chief.cause, chief.group, fmt::to_string(fmt::join(messages, " and "))};
}

}  // namespace

std::string_view name_of(WaitCause cause) { return text_of(cause).name; }
std::string_view cure(WaitCause cause) { return text_of(cause).cure; }

WaitSummary summary_of(const WaitReason& reason) {
  using enum WaitCause;
  const auto is = [](WaitCause cause, const Symbol& message, const Symbol& group = {}) {
    return WaitSummary{cause, group, message};
  };
  return match(
      reason, [&](waiting::Untried) { return is(Scheduler, "the scheduler has yet to place it"); },
      [&](waiting::Gated) { return is(Gated, "it has scheduling gates"); },
      [&](waiting::Expendable) { return is(NoRoom, "its priority is too low for a node to be bought"); },
      [&](waiting::StaleCloudView) { return is(Halted, "the provider has not been heard from lately"); },
      [&](const waiting::Placing& placing) { return is(Placing, placing.step); },
      [&](const waiting::ResourceQuota& quota) { return is(WaitCause::ResourceQuota, quota.shortage); },
      [&](const waiting::Booting& booting) {
        if (booting.group.empty()) return is(Boot, "a placeholder pod asks the cluster's autoscaler for a node");
        return is(Boot, fmt::format("a node of the group {} is on its way", booting.group), booting.group);
      },
      [&](const waiting::StillStarting& starting) {
        return is(Boot,
                  fmt::format("it waits for the new node {}, which may still be starting: {}", starting.node,
                              sentence(starting.failure)),
                  starting.group);
      },
      [&](const waiting::RefusedByScheduler& refused) {
        return is(Scheduler,
                  fmt::format("the scheduler refuses it though the node {} has room: see its FailedScheduling events",
                              refused.node));
      },
      [&](const Pin& pin) {
        const std::string absent = absent_nodes_in_words(pin);
        return is(Pinned, fmt::format("it is pinned by {}{}{}, so no new node could help", describe(pin.cause),
                                      absent.empty() ? "" : " to ", absent));
      },
      [](const waiting::NoGroupGrows& groups) { return summary_of_groups(groups); },
      [&](const waiting::NeighbourAddsNone& none) { return is(NoRoom, none.why); });
}

std::string why_no_scale_up(const WaitReason& reason) {
  const auto* groups = std::get_if<waiting::NoGroupGrows>(&reason);
  if (groups == nullptr) return summary_of(reason).message.str();
  if (groups->counts.empty()) return "there are no node groups";
  std::vector<std::string> counted;
  for (const auto& [cause, count] : groups->counts) counted.push_back(fmt::format("{} {}", count, sentence(cause)));
  return fmt::to_string(fmt::join(counted, ", "));
}

std::string sentence(const NoScaleUpReason& cause) {
  return match(
      cause, [](GroupSkipReason stop) { return say(stop); },
      [](const ResourceLimitReached& limit) { return fmt::format("max cluster {} limit reached", limit.resource); },
      [](const CannotGrow& refusal) { return fmt::format("unable to grow because {}", refusal.why); },
      [](const DidNotHelp& hold) { return hold.why.str(); },
      [](const FilterFailure& failure) { return fmt::format("where {}", sentence(failure)); });
}

Prospect prospect_of(const WaitReason& reason) {
  const auto later_if = [](bool may_pass) { return may_pass ? Prospect::NodeLater : Prospect::NoNode; };
  const auto is_below_limits = [](const waiting::NoGroupGrows::Suitable& group) {
    return group.refusal != NoScaleUpReason{GroupSkipReason::MaxSize} && !is_cluster_limit(group.refusal);
  };
  return match(
      reason,
      [&](const waiting::NoGroupGrows& groups) {
        return later_if(std::ranges::any_of(groups.suitable, is_below_limits));
      },
      [&](const waiting::NeighbourAddsNone& none) { return later_if(none.may_pass); },
      [](const Pin&) { return Prospect::NoNode; }, [](waiting::Expendable) { return Prospect::NoNode; },
      [](const auto&) { return Prospect::NodeComing; });
}

}  // namespace stepdown
