#pragma once

// Nodes matched to their groups, and the health of both.

#include <map>
#include <optional>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include "core/cluster/memory.hpp"
#include "core/cluster/readiness.hpp"
#include "core/model/objects.hpp"

namespace stepdown {

struct NodeCounts {
  int ready = 0;
  int not_started = 0;
  int unready = 0;
  int resource_unready = 0;  // among the unready: only their GPUs are missing
  int being_deleted = 0;
  int unregistered = 0;       // instances with no Node
  int long_unregistered = 0;  // the same, past the provision time

  [[nodiscard]] int registered() const { return ready + not_started + unready + being_deleted; }
};

// Which cluster a group's machines join. Discovery by tag can find the groups of a whole account.
enum class Membership : std::uint8_t { Unknown, ThisCluster, AnotherCluster };

struct GroupState {
  const NodeGroup* group = nullptr;
  int target = 0;              // with our resizes that the view does not show yet: a Resize starts from this
  std::vector<NodePtr> nodes;  // in name order, without those being deleted
  std::vector<const Instance*> unregistered;      // with no Node, and not being deleted
  std::vector<const Instance*> failed_instances;  // those of them that failed to launch, or are overdue
  Membership membership = Membership::Unknown;
  std::optional<std::string> cannot_grow;  // the provider's reason, or ours
  NodeCounts counts;
  int upcoming = 0;     // nodes that we still expect, those not started among them
  int needed_size = 0;  // to stay at a minimum while some of its nodes are replaced
  bool healthy = true;
  std::optional<Backoff> backoff;  // while it lasts
  std::optional<Time> failed_at;   // its last failure, until the back-off is reset

  [[nodiscard]] const Symbol& id() const { return group->id; }
};

struct NodeState {
  Readiness readiness = Readiness::Ready;
  std::optional<std::size_t> group;  // its place in ClusterState::groups
  const Instance* instance = nullptr;
  Symbol sickness;          // a clause; empty if it is well
  bool must_leave = false;  // its departure is under way, whether or not the cluster can spare it

  // Whether the next build could start on it.
  [[nodiscard]] bool works() const { return readiness == Readiness::Ready && sickness.empty(); }
};

// Points into the view that it was made from.
struct ClusterState {
  std::vector<GroupState> groups;  // in name order; none without a provider
  boost::unordered_flat_map<Symbol, NodeState, Symbol::ByAddress> nodes;
  NodeCounts counts;
  bool healthy = true;
  bool has_provider = false;
  Symbol gpu_label;
  ResourceLimits limits;  // the cloud's over the policy's
  Resources static_pods;

  std::shared_ptr<const PoolCatalog> catalog;
  bool creating_group = false;
  std::map<Symbol, Backoff> failed_creations;  // by the name that the group would have had

  [[nodiscard]] const NodeState& of(const Node& node) const { return nodes.at(node.name); }
  [[nodiscard]] const GroupState* group_of(const Node& node) const {
    const auto index = of(node).group;
    return index ? &groups[*index] : nullptr;
  }
  // Whether it is ours to remove or to steer builds away from.
  [[nodiscard]] bool manages(const Node& node, const ClusterPolicy& policy) const {
    return (!has_provider || of(node).group) && policy.node_selector.matches(node.labels);
  }

  // Why the provider would not remove the node, or not this one.
  [[nodiscard]] std::optional<std::string> provider_refusal(const NodeState& node) const {
    if (!node.group) return std::nullopt;
    return node.instance->cannot_remove ? node.instance->cannot_remove : groups[*node.group].group->cannot_remove;
  }
};

// `cloud` is null without a provider. Backs off the groups whose nodes failed to come.
[[nodiscard]] ClusterState assess(const Objects& objects, const CloudView* cloud, ClusterMemory& memory,
                                  const ClusterPolicy& policy, Time now);

}  // namespace stepdown
