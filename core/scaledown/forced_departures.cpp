#include "core/scaledown/forced_departures.hpp"

#include "core/cluster/marks.hpp"
#include "core/demand/hypothetical_pods.hpp"
#include "core/model/pool.hpp"
#include "core/scaledown/causes.hpp"
#include "core/scaledown/minimums.hpp"

namespace stepdown {
namespace {

std::vector<ForcedDeparture> find_due_nodes(const NodeAssessor& assessor, const Ledger& ledger,
                                            const ReplacementPolicy& policy) {
  std::vector<ForcedDeparture> due;
  for (NodeId id = 0; id < ledger.size(); ++id) {
    if (auto cause = cause_to_leave(ledger.node(id), assessor.cluster, assessor.cluster_policy, policy, assessor.now))
      due.push_back({id, std::move(*cause)});
  }
  std::ranges::stable_sort(due, {}, [&](const ForcedDeparture& each) {
    const Node& node = ledger.node(each.node);
    return std::tuple{!taint_time(node, kReplacingTaint), each.departure.cause, node.created};
  });
  return due;
}

// On a busy cluster a manager always has jobs, and would keep its node for good.
void let_managers_drain(NodeAssessment& assessment) {
  for (const BlockingPod& blocker : assessment.blockers) {
    if (drains_its_jobs(blocker)) assessment.moved.push_back(blocker.pod);
  }
  std::erase_if(assessment.blockers, drains_its_jobs);
}

// The reasons to stay that only say that the node is in use are none to keep it from being replaced.
bool forbids_replacement(const UnremovableReason& reason) {
  return !std::holds_alternative<unremovable::NotUnderutilized>(reason) &&
         !std::holds_alternative<unremovable::BlockedByPod>(reason);
}

std::optional<std::string> lasting_obstacle(const ForcedDeparture& due, const NodeAssessment& assessment,
                                            const NodeAssessor& assessor, Ledger& ledger) {
  const Node& node = ledger.node(due.node);
  if (assessment.stays && forbids_replacement(*assessment.stays))
    return sentence(*assessment.stays, NodeVerdict{&node});
  const GroupState* group = assessor.cluster.group_of(node);
  if (group == nullptr) return std::nullopt;  // another autoscaler decides what may be evicted
  if (due.departure.cause <= DepartureCause::Sick) return std::nullopt;  // its work needs a new node even if it stays
  if (group->group->max <= group->group->min && group->target <= group->group->min) {
    return fmt::format("the group {} can neither grow nor shrink: raise its maximum", group->id());
  }
  for (const BlockingPod& blocker : assessment.blockers) {
    if (!blocker.passes()) return sentence(blocker);
  }
  for (const Pod* pod : assessment.moved) {
    const auto pin = ledger.fitter(*pod).pinned();
    if (pin && pin->cause != Pin::Cause::PodAffinity && pin->nodes.size() <= 1) {
      return fmt::format("{} can run on no other node", pod->key());
    }
  }
  // One that has begun keeps its turn: the node before it may just have spent the budget.
  if (taint_time(node, kReplacingTaint)) return std::nullopt;
  const std::vector<BlockingPod> unpaid = pods_without_budget(assessment, assessor.budgets);
  return unpaid.empty() ? std::nullopt : std::optional{sentence(unpaid.front())};
}

// Other pods are evicted only once the builds have ended, and so can have the room that was held for those. But an
// interrupted machine takes them all with it.
void add_needs_of(ForcedDeparture& due, const ClusterState& cluster) {
  const NodeAssessment& assessment = due.assessment.value();
  if (!due.departure.is_sure && !assessment.builds.empty()) return;
  for (const Pod* build : assessment.builds) due.next_builds.push_back(next_build_like(*build));
  add_needs(due.needs, due.next_builds, Origin::NextBuild);
  if (cluster.has_provider && (assessment.builds.empty() || due.departure.cause == DepartureCause::Interrupted))
    add_needs(due.needs, assessment.moved, Origin::Displaced);
}

// A run that has started there can go on nowhere else.
bool has_started_run(NodeId node, const Ledger& ledger) {
  return std::ranges::any_of(ledger.unsorted_pods_on(node), [](const Pod* pod) {
    return pod->work->may_be_anchor() && pod->phase == Phase::Running && is_build(*pod);
  });
}

}  // namespace

std::vector<ForcedDeparture> plan_forced_departures(const NodeAssessor& assessor, Ledger& ledger,
                                                    const ReplacementPolicy& policy,
                                                    std::optional<std::string_view> halt) {
  const ClusterState& cluster = assessor.cluster;
  std::vector<ForcedDeparture> all = find_due_nodes(assessor, ledger, policy);
  std::erase_if(all, [&](const ForcedDeparture& due) {
    return !ledger.present(due.node) && !taint_time(ledger.node(due.node), kReplacingTaint);
  });
  if (all.empty()) return all;
  // Without a provider, the managed nodes are one group.
  const auto managed = std::ranges::count_if(
      assessor.objects.nodes, [&](const NodePtr& node) { return cluster.manages(*node, assessor.cluster_policy); });
  std::unordered_map<const GroupState*, int> under_way;
  for (ForcedDeparture& due : all) {
    const Node& node = ledger.node(due.node);
    const GroupState* group = cluster.group_of(node);
    const DepartureCause cause = due.departure.cause;
    const std::optional<Time> began = taint_time(node, kReplacingTaint);
    const int limit = policy.limit.of(static_cast<int>(group != nullptr ? std::ssize(group->nodes) : managed));
    const auto postponed = began ? std::nullopt : reason_to_postpone(cause, group, policy, assessor.now);
    DepartureStage& stage = due.departure.stage = departure::UnderWay{began.value_or(assessor.now)};
    due.departure.bars_new_pods =
        cause == DepartureCause::Sick && !has_started_run(due.node, ledger) && assessor.workspaces.on(node) == nullptr;
    if (!ledger.present(due.node)) {
      // A Node can outlive its machine by a long time.
      if (cluster.of(node).readiness != Readiness::BeingDeleted) ++under_way[group];
    } else if (halt || postponed) {
      stage = halt ? departure::Postponed{std::string{*halt}} : *postponed;
    } else if (!began && under_way[group] >= limit && cause != DepartureCause::Interrupted) {
      stage = departure::Queued{limit};
    } else {
      NodeAssessment assessment = assessor.assess(node, ledger.pods_on(due.node), {});
      let_managers_drain(assessment);
      if (auto obstacle = lasting_obstacle(due, assessment, assessor, ledger)) {
        stage = departure::Blocked{std::move(*obstacle)};  // it takes no turn, so that it holds up no other node
        continue;
      }
      due.assessment = std::move(assessment);
      add_needs_of(due, cluster);
      // A sick node that a pod holds for good would otherwise keep its turn for good.
      if (group == nullptr || std::ranges::all_of(due.assessment->blockers, &BlockingPod::passes)) ++under_way[group];
    }
  }
  return all;
}

void make_way_for(std::span<const ForcedDeparture> departures, ClusterState& cluster, Ledger& ledger,
                  const ClusterPolicy& cluster_policy, int min_nodes) {
  if (std::ranges::none_of(departures, [](const ForcedDeparture& due) { return due.assessment.has_value(); })) return;
  const bool nodes_are_coming =
      std::ranges::any_of(cluster.groups, [](const GroupState& group) { return group.upcoming > 0; });
  Minimums minimums{cluster, ledger, cluster_policy, min_nodes};
  std::map<std::size_t, int> leaving;
  for (const ForcedDeparture& due : departures) {
    if (!due.assessment) continue;
    const Node& node = ledger.node(due.node);
    cluster.nodes.at(node.name).must_leave = true;
    for (const auto& [pod, origin] : due.needs) {
      if (origin == Origin::Displaced) ledger.lift(*pod, due.node);
    }
    const auto index = cluster.of(node).group;
    if (!index) continue;
    GroupState& group = cluster.groups[*index];
    ++leaving[*index];
    if (group.group->min > 0) group.needed_size = std::max(group.needed_size, group.group->min + leaving[*index]);
    // A minimum of the whole cluster does not say which group falls short, so those grow by a node at a time.
    if (!minimums.forbid(node)) {
      minimums.take(node);
    } else if (!nodes_are_coming && group.target >= group.needed_size && minimums.forbid_for_cluster(node)) {
      group.needed_size = group.target + 1;
    }
  }
}

std::vector<Eviction> stalled_builds(std::span<const ForcedDeparture> departures, const NodeAssessor& assessor,
                                     const Ledger& ledger) {
  std::vector<Eviction> evictions;
  for (const ForcedDeparture& due : departures) {
    if (due.departure.cause != DepartureCause::Sick || !ledger.present(due.node) ||
        keep_annotation(ledger.node(due.node)))
      continue;
    for (const Pod* pod : ledger.unsorted_pods_on(due.node)) {
      // An assistant that has not started holds no place that is worth keeping, and such a runner has no job.
      const bool is_stalled =
          has_nothing_to_lose(*pod) || (pod->never_started && (pod->work->placeholder || !pod->ties.runner.empty()));
      if (is_stalled && !pod->terminating() && assessor.now - pod->running_since() >= assessor.policy.unready_time &&
          std::holds_alternative<fate::Moved>(assessor.rules.fate_of_evicted(*pod)))
        evictions.push_back({make_pooled(*pod), pod->traits->grace_period, true});
    }
  }
  std::ranges::sort(evictions, {}, [](const Eviction& each) { return std::tie(each.pod->ns, each.pod->name); });
  return evictions;
}

std::vector<BlockingPod> pods_without_budget(const NodeAssessment& assessment, Budgets& budgets) {
  std::vector<BlockingPod> unpaid;
  for (const Pod* pod : assessment.evictions())
    std::ranges::copy(budgets.overdrawn_by({&pod, 1}), std::back_inserter(unpaid));
  return unpaid;
}

}  // namespace stepdown
