#include "core/scaledown/causes.hpp"

#include <array>

#include "core/cluster/marks.hpp"

namespace stepdown {
namespace {

// The taints of AWS's Node Termination Handler and of GKE, and the conditions of AKS.
std::optional<Symbol> interruption_notice(const Node& node) {
  for (const Taint& taint : node.taints) {
    const std::string& key = taint.key.str();
    if (key.starts_with("aws-node-termination-handler/") || key == "cloud.google.com/impending-node-termination")
      return taint.key;
  }
  for (const NodeCondition& condition : node.conditions) {
    if (condition.type.str() == "PreemptScheduled" || condition.type.str() == "TerminateScheduled")
      return condition.type;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Departure> cause_to_leave(const Node& node, const ClusterState& cluster,
                                        const ClusterPolicy& cluster_policy, const ReplacementPolicy& policy,
                                        Time now) {
  using enum DepartureCause;
  const NodeState& state = cluster.of(node);
  const auto is_ours = [&] { return cluster.manages(node, cluster_policy); };
  if (const auto notice = interruption_notice(node); notice && is_ours()) {
    // AWS gives that advice for a whole spot pool, so each node that we bought in its place would get it too.
    const bool is_sure = !notice->str().ends_with("rebalance-recommendation");
    return Departure{.cause = Interrupted,
                     .why = fmt::format("because its machine {} stop ({})", is_sure ? "is about to" : "may", *notice),
                     .is_sure = is_sure};
  }
  if (!state.sickness.empty()) return Departure{Sick, fmt::format("because {}", state.sickness)};
  if (is_asked_to_retire(node)) return Departure{Requested, "on request"};
  if (policy.replace_drifted && state.instance != nullptr && state.instance->drift && is_ours()) {
    return Departure{Drifted, "because " + *state.instance->drift};
  }
  // A node in a file may not say when it was created.
  if (policy.max_node_age > 0s && node.created != Time{} && now - node.created > policy.max_node_age && is_ours()) {
    return Departure{Expired, "because it is older than " + format_duration(policy.max_node_age)};
  }
  return std::nullopt;
}

std::optional<departure::Postponed> reason_to_postpone(DepartureCause cause, const GroupState* group,
                                                       const ReplacementPolicy& policy, Time now) {
  using departure::Postponed;
  if (cause <= DepartureCause::Sick) return std::nullopt;  // the node is lost to builds anyway
  // A broken image must not cost a group its working nodes one by one.
  if (group != nullptr && (group->backoff || !group->healthy)) return Postponed{"its group's new nodes fail"};
  if (cause == DepartureCause::Requested) return std::nullopt;
  if (group != nullptr && group->cannot_grow) return Postponed{"its group cannot grow: " + *group->cannot_grow};
  for (const Schedule& hours : policy.not_during) {
    if (hours.contains(now)) return Postponed{"it is " + hours.str()};
  }
  return std::nullopt;
}

}  // namespace stepdown
