#include "core/replace/candidates.hpp"

#include <algorithm>
#include <tuple>

#include "core/cluster/marks.hpp"

namespace stepdown {
namespace {

std::optional<ReplacementCause> cause_of(const Node& node, const ClusterState& cluster, const Selector& managed,
                                         const ReplacementPolicy& policy, Time now) {
  if (is_asked_to_retire(node)) return replace_because::Requested{};
  if (!policy.replace_drifted && policy.max_node_age <= 0s) return std::nullopt;

  const NodeState& state = cluster.of(node);
  if ((cluster.has_provider && !state.group) || !managed.matches(node.labels)) return std::nullopt;
  if (policy.replace_drifted && state.instance != nullptr && state.instance->drift) {
    return replace_because::Drifted{*state.instance->drift};
  }
  // A node in a file may not say when it was created.
  if (policy.max_node_age > 0s && node.created != Time{} && now - node.created > policy.max_node_age) {
    return replace_because::Expired{policy.max_node_age};
  }
  return std::nullopt;
}

}  // namespace

std::vector<DueNode> due_for_replacement(const All<Node>& nodes, const ClusterState& cluster, const Selector& managed,
                                         const ReplacementPolicy& policy, Time now) {
  std::vector<DueNode> due;
  for (const NodePtr& node : nodes) {
    if (auto cause = cause_of(*node, cluster, managed, policy, now)) {
      due.push_back({node.get(), std::move(*cause), taint_time(*node, kReplacingTaint)});
    }
  }
  std::ranges::sort(due, {}, [](const DueNode& each) {
    return std::tuple{!each.began, each.cause.index(), each.node->created, std::string_view{each.node->name.str()}};
  });
  return due;
}

std::optional<replacement::Postponed> reason_to_postpone(const DueNode& due, const ClusterState& cluster,
                                                         const ReplacementPolicy& policy, Time now) {
  using replacement::Postponed;
  // A broken image must not cost a group its working nodes one by one.
  const GroupState* group = cluster.group_of(*due.node);
  if (group != nullptr && (group->backoff || !group->healthy)) return Postponed{"its group's new nodes fail"};
  if (std::holds_alternative<replace_because::Requested>(due.cause)) return std::nullopt;

  if (group != nullptr && group->cannot_grow) return Postponed{"its group cannot grow: " + *group->cannot_grow};
  for (const Schedule& hours : policy.not_during) {
    if (hours.contains(now)) return Postponed{"it is " + hours.str()};
  }
  return std::nullopt;
}

}  // namespace stepdown
