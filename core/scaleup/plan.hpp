#pragma once

#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <variant>
#include <vector>

#include "core/cluster/group.hpp"
#include "core/demand/need.hpp"
#include "core/fit/filter_failure.hpp"
#include "core/fit/pin.hpp"
#include "core/model/pod.hpp"
#include "core/scaleup/memory.hpp"

namespace stepdown {

struct Growth {
  Symbol group;
  int from = 0;
  int add = 0;
  int max = 0;
  Needs needs;                     // none, if it only grows to its minimum
  std::vector<Symbol> instead_of;  // groups that could have been chosen, had they not failed

  // Those of the needs that are not headroom.
  [[nodiscard]] std::vector<const Pod*> pods() const;
  [[nodiscard]] bool for_headroom() const { return std::ranges::count(needs, Origin::Headroom, &Need::origin) > 0; }
};

// Why a group does not grow, whichever pod asks.
enum class GroupSkipReason : std::uint8_t {
  ClusterUnhealthy,
  NoReadyNode,  // and --scale-up-from-zero is off
  NotReady,
  BackedOff,
  NoTemplate,
  MaxSize,
  MaxNodesPerScaleUp,
  MaxNodesTotal,
};

// One more node would take the cluster past its total of "cpu", "memory" or a type of GPU.
struct ResourceLimitReached {
  Symbol resource;
  auto operator<=>(const ResourceLimitReached&) const = default;
};

// The provider would refuse.
struct CannotGrow {
  std::string why;
  auto operator<=>(const CannotGrow&) const = default;
};

// An earlier node of the group did not help these pods, or pods like them.
struct DidNotHelp {
  Symbol why;
  auto operator<=>(const DidNotHelp&) const = default;
};

using NoScaleUpReason = std::variant<GroupSkipReason, ResourceLimitReached, CannotGrow, DidNotHelp, FilterFailure>;

// The node is ready, and differs from its template in a way that may pass.
struct StillStarting {
  Symbol node;
  FilterFailure failure;
};

// We find room on the node, and the scheduler goes on refusing.
struct RefusedByScheduler {
  Symbol node;
};

using StalledOnNode = std::variant<StillStarting, RefusedByScheduler>;

// Needs of one origin that have no place, and get none, for the same reasons.
struct Unmet {
  struct Reason {
    NoScaleUpReason cause;
    int groups = 0;
  };

  Origin origin = Origin::Pending;
  std::vector<const Pod*> pods;
  std::optional<Pin> pin;                                    // then no group was asked
  std::vector<Reason> reasons;                               // commonest first; none if there are no groups
  std::optional<StalledOnNode> stalled;                      // then too no group was asked
  std::vector<std::pair<Symbol, NoScaleUpReason>> suitable;  // the groups that would do, and why each does not grow
};

// A node that was found in this pass not to take a pod that its group's template would.
struct NodeDifference {
  Symbol group;
  Symbol node;
  std::string difference;
};

// What scale-up makes of one Need.
namespace need {
struct Placed {  // on a node that is there
  NodeId node = 0;
};
struct Bought {  // a node of this group is on its way, or is ordered in this pass
  Symbol group;
};
struct NotMet {
  std::size_t why = 0;  // its place in ScaleUpPlan::unmet
};
struct Deferred {};  // until the scheduler has tried the pod, or until the next pass
}  // namespace need

using NeedAnswer = std::variant<need::Deferred, need::Placed, need::Bought, need::NotMet>;

// Points at the pods that it was made from.
struct ScaleUpPlan {
  std::vector<Growth> growths;  // in name order
  // A group that does not exist yet. This pass creates it; a later one, which sees it, buys its nodes.
  std::optional<Growth> new_group;
  std::vector<CloudCommand> commands;
  std::vector<Unmet> unmet;                            // with no provider too
  std::unordered_map<const Pod*, NeedAnswer> answers;  // one for each Need
  std::vector<NodeDifference> differences;

  // The limits that kept a node from a pod.
  bool max_nodes_total_reached = false;
  std::set<Symbol> resource_limits_reached;

  // Null if the pod's Need got another answer, or it had none.
  template <class Answer>
  [[nodiscard]] const Answer* answer(const Pod& pod) const {
    const auto found = answers.find(&pod);
    return found != answers.end() ? std::get_if<Answer>(&found->second) : nullptr;
  }
  [[nodiscard]] const Unmet* why_unmet(const Pod& pod) const {
    const auto* not_met = answer<need::NotMet>(pod);
    return not_met != nullptr ? &unmet[not_met->why] : nullptr;
  }
  // Those of `unmet` that are about real pods.
  [[nodiscard]] std::vector<Unmet> unmet_pods() const;
};

// In Cluster Autoscaler's words where it has any: "max node group size reached".
[[nodiscard]] std::string sentence(const NoScaleUpReason& cause);
// Completes "pod didn't trigger scale-up: ", with a count of groups before each reason.
[[nodiscard]] std::string sentence(const Unmet& unmet);

}  // namespace stepdown
