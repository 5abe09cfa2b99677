#include "core/cluster/cleanup.hpp"

#include <algorithm>

#include <absl/strings/match.h>

namespace stepdown {
namespace {

using KeptFor = InstanceKept::Reason;

const Symbol kMachineAnnotation = "cluster.x-k8s.io/machine";

// Provider IDs of one cloud end in the machine's name, whatever they say of its zone or project before that.
bool name_different_machines(std::string_view a, std::string_view b) {
  const auto cloud = [](std::string_view id) { return id.substr(0, id.find("://")); };
  const auto machine = [](std::string_view id) { return std::string{id.substr(id.rfind('/') + 1)}; };
  return !a.empty() && !b.empty() && cloud(a) == cloud(b) && !absl::EqualsIgnoreCase(machine(a), machine(b));
}

bool looks_like_a_member(const Node& node, const NodeGroup& group) {
  return group.template_node && std::ranges::all_of(group.template_node->labels, [&](const Labels::Entry& label) {
           const bool names_a_place = label.first == kHostnameLabel || label.first.str().ends_with("/zone");
           return names_a_place || node.labels.get(label.first) == label.second;
         });
}

class CleanupPlanner {
 public:
  CleanupPlanner(const All<Node>& nodes, const ClusterState& cluster, const ClusterMemory& memory,
                 const ClusterPolicy& policy, Time now)
      : memory_(memory), policy_(policy), now_(now) {
    for (const NodePtr& node : nodes) {
      if (!cluster.of(*node).group) unmatched_nodes_.push_back(node.get());
    }
    std::ranges::sort(unmatched_nodes_, {}, &Node::name);
  }

  void add_group(const GroupState& group) {
    const std::size_t before = cleanup_.commands.size();
    add_instances(group);
    // Until the view shows every command, the group's numbers do not add up.
    const bool in_flux = std::ranges::any_of(memory_.pending_commands, [&](const PendingCommand& pending) {
      return group_of(pending.command) == group.id();
    });
    if (!in_flux && cleanup_.commands.size() == before) add_unfilled_target(group);
    if (!in_flux) add_empty_group(group);
  }

  Cleanup finish() && { return std::move(cleanup_); }

 private:
  void add_instances(const GroupState& group) {
    const auto deletions_pending = std::ranges::count_if(group.group->instances, [&](const Instance& instance) {
      return instance.state != InstanceState::Deleting && memory_.awaits(DeleteInstance{group.id(), instance.id});
    });
    auto above_minimum = group.target - deletions_pending - group.group->min;
    for (const Instance* instance : group.unregistered) {
      const bool failed = std::ranges::count(group.failed_instances, instance) > 0;
      std::optional<InstanceKept> kept = why_kept(*instance, group, failed);
      if (failed && !kept && above_minimum <= 0 && !policy_.force_delete_unregistered) {
        kept = {KeptFor::NodeGroupMinSizeReached, fmt::format("the group must keep {}", group.group->min)};
      }
      if (failed && !kept) {
        --above_minimum;
        cleanup_.commands.push_back({DeleteInstance{group.id(), instance->id}, !instance->launch_failure});
      }
      cleanup_.unregistered.push_back({group.id(), instance, failed, std::move(kept)});
    }
  }

  [[nodiscard]] std::optional<InstanceKept> why_kept(const Instance& instance, const GroupState& group,
                                                     bool failed) const {
    if (const auto& why = instance.cannot_remove ? instance.cannot_remove : group.group->cannot_remove) {
      return InstanceKept{KeptFor::ProviderCannotRemove, *why};
    }
    if (instance.registration == Registration::Done) {
      return InstanceKept{KeptFor::RegisteredElsewhere, "its provider says that it has become a Node, somewhere"};
    }
    if (!may_clean(group, instance.launch_failure || instance.registration == Registration::NotYet)) {
      return InstanceKept{KeptFor::MayBeAnotherClusters, "nothing shows that its group's machines join this cluster"};
    }
    // The search takes time, and most instances are only booting.
    if (!failed || instance.launch_failure) return std::nullopt;
    const auto node =
        std::ranges::find_if(unmatched_nodes_, [&](const Node* each) { return may_be(*each, instance, *group.group); });
    if (node == unmatched_nodes_.end()) return std::nullopt;
    return InstanceKept{KeptFor::MayBeANode,
                        fmt::format("it may be the node {}, whose provider ID matches no instance", (*node)->name)};
  }

  // What we ordered ourselves we may take back, so long as it cannot have joined any cluster.
  [[nodiscard]] bool may_clean(const GroupState& group, bool never_joined) const {
    return group.membership == Membership::ThisCluster ||
           (group.membership == Membership::Unknown && never_joined && memory_.groups.at(group.id()).grown);
  }

  [[nodiscard]] bool may_be(const Node& node, const Instance& instance, const NodeGroup& group) const {
    // The provider knows the name that its Node would have, or has tied this Node to another machine.
    if (instance.registration == Registration::NotYet &&
        (!instance.node.empty() || node.annotations.contains(kMachineAnnotation))) {
      return false;
    }
    const NodeObservation& seen = memory_.nodes.of(node);
    // A replacement that has its predecessor's name takes over that Node, with the old provider ID or with none.
    if (node.ready && (seen.was_in_group || looks_like_a_member(node, group))) return true;
    const auto& absent_at = memory_.groups.at(group.id).unregistered.at(instance.id).absent_at;
    if (absent_at && seen.unchanged_since + policy_.view_lag < *absent_at) return false;
    return !name_different_machines(node.provider_id, instance.provider_id);
  }

  void add_unfilled_target(const GroupState& state) {
    const NodeGroup& group = *state.group;
    const auto deleting = std::ranges::count(group.instances, InstanceState::Deleting, &Instance::state);
    const int filled = std::max(static_cast<int>(std::ssize(group.instances) - deleting), group.min);
    if (memory_.groups.at(group.id).timed_out_waiting && filled < state.target && group.can_lower_target &&
        !group.cannot_remove && may_clean(state, true)) {
      cleanup_.commands.push_back({Resize{group.id, state.target, filled}});
    }
  }

  void add_empty_group(const GroupState& group) {
    const std::optional<Time>& since = memory_.groups.at(group.id()).empty_since;
    if (group.group->autoprovisioned && since && now_ - *since > policy_.idle_group_time) {
      cleanup_.commands.push_back({DeleteGroup{group.id()}});
    }
  }

  const ClusterMemory& memory_;
  const ClusterPolicy& policy_;
  Time now_;
  std::vector<const Node*> unmatched_nodes_;
  Cleanup cleanup_;
};

}  // namespace

std::string_view name_of(InstanceKept::Reason reason) {
  switch (reason) {
    case KeptFor::MayBeANode: return "MayBeANode";
    case KeptFor::RegisteredElsewhere: return "RegisteredElsewhere";
    case KeptFor::MayBeAnotherClusters: return "MayBeAnotherClusters";
    case KeptFor::ProviderCannotRemove: return "ProviderCannotRemove";
    case KeptFor::NodeGroupMinSizeReached: break;
  }
  return "NodeGroupMinSizeReached";
}

Cleanup plan_cleanup(const All<Node>& nodes, const ClusterState& cluster, const ClusterMemory& memory,
                     const ClusterPolicy& policy, Time now) {
  if (cluster.groups.empty()) return {};
  CleanupPlanner planner{nodes, cluster, memory, policy, now};
  for (const GroupState& group : cluster.groups) planner.add_group(group);
  return std::move(planner).finish();
}

}  // namespace stepdown
