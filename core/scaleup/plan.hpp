#pragma once

#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "core/cluster/group.hpp"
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
  std::vector<const Pod*> pods;    // none, if it only grows to its minimum or for headroom
  std::vector<Symbol> instead_of;  // groups that could have been chosen, had they not failed
  bool for_headroom = false;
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

// Pods that have no place, and get none, for the same reasons.
struct Unhelped {
  struct Reason {
    NoScaleUpReason cause;
    int groups = 0;
  };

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

// Points at the pods that it was made from.
struct ScaleUpPlan {
  std::vector<Growth> growths;  // in name order
  // A group that does not exist yet. This pass creates it; a later one, which sees it, buys its nodes.
  std::optional<Growth> new_group;
  std::vector<CloudCommand> commands;
  std::vector<Unhelped> unhelped;  // with no provider too
  std::vector<Unhelped> unmet_headroom;
  std::vector<NodeDifference> differences;
  std::vector<NodeTemplate> templates;  // of the groups that can have nodes

  // The limits that kept a node from a pod.
  bool max_nodes_total_reached = false;
  std::set<Symbol> resource_limits_reached;
};

// In Cluster Autoscaler's words where it has any: "max node group size reached".
[[nodiscard]] std::string sentence(const NoScaleUpReason& cause);
// Completes "pod didn't trigger scale-up: ", with a count of groups before each reason.
[[nodiscard]] std::string sentence(const Unhelped& unhelped);

}  // namespace stepdown
