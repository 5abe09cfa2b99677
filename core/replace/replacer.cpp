#include "core/replace/replacer.hpp"

#include <algorithm>

#include "core/demand/hypothetical_pods.hpp"

namespace stepdown {
namespace {

// The reasons to stay that only say that the node is in use are none to keep it from being replaced.
bool forbids_replacement(const UnremovableReason& reason) {
  return !std::holds_alternative<unremovable::NotUnderutilized>(reason) &&
         !std::holds_alternative<unremovable::BlockedByPod>(reason);
}

}  // namespace

Replacer::Replacer(const ReplacementInput& input, ClusterState& cluster, Ledger& ledger, ScaleDownMemory& memory)
    : input_(input), cluster_(cluster), ledger_(ledger), memory_(memory) {
  const std::vector<DueNode> due =
      due_for_replacement(input.objects.nodes, cluster, input.cluster_policy.node_selector, input.policy, input.now);
  if (!due.empty()) choose(due);

  std::vector<Symbol> with_builds;
  for (Chosen& chosen : chosen_) {
    const Symbol& name = ledger.node(chosen.id).name;
    cluster.nodes.at(name).replacing = true;
    if (!chosen.assessment.builds.empty()) with_builds.push_back(name);
    add_demand(chosen);
  }
  if (!input.cluster_policy.trusts_timestamps) {
    memory.lingering_while_replaced.observe(with_builds, input.scale_down.removal.linger_time, input.now);
  }
  if (!chosen_.empty()) size_groups();
}

void Replacer::choose(const std::vector<DueNode>& due) {
  const DrainRules rules{input_.objects.workloads, budgets_.emplace(input_.objects.budgets), input_.scale_down.drain,
                         input_.cluster_policy.expendable_priority_cutoff, input_.now};
  const NodeAssessor assessor{
      cluster_,          input_.history,        rules,     idle_runners_.emplace(input_.objects),
      input_.scale_down, input_.cluster_policy, input_.now};
  // Without a provider, the managed nodes are one group.
  const auto managed = std::ranges::count_if(input_.objects.nodes, [&](const NodePtr& node) {
    return input_.cluster_policy.node_selector.matches(node->labels);
  });

  std::unordered_map<const GroupState*, int> under_way;
  for (const DueNode& each : due) {
    const NodeId id = ledger_.find(each.node->name).value();
    const GroupState* group = cluster_.group_of(*each.node);
    const int limit = input_.policy.limit.of(static_cast<int>(group != nullptr ? std::ssize(group->nodes) : managed));
    const Replacement begun{each.cause, replacement::UnderWay{each.began.value_or(input_.now)}};
    const auto hold = [&](ReplacementStage stage) { others_.emplace(id, Replacement{each.cause, std::move(stage)}); };
    const auto postponed = each.began ? std::nullopt : reason_to_postpone(each, cluster_, input_.policy, input_.now);

    if (!ledger_.present(id)) {
      if (!each.began) continue;
      others_.emplace(id, begun);
      // A Node can outlive its machine by a long time.
      if (cluster_.of(*each.node).readiness != Readiness::BeingDeleted) ++under_way[group];
    } else if (input_.halt) {
      hold(replacement::Postponed{std::string{*input_.halt}});
    } else if (postponed) {
      hold(*postponed);
    } else if (!each.began && under_way[group] >= limit) {
      hold(replacement::Queued{limit});
    } else {
      NodeAssessment assessment = assessor.assess(*each.node, ledger_.pods_on(id), {});
      // It takes no turn, so that it holds up no other node.
      if (auto obstacle = lasting_obstacle(each, assessment)) {
        hold(replacement::Blocked{std::move(*obstacle)});
      } else {
        chosen_.push_back({id, std::move(assessment), begun});
        ++under_way[group];
      }
    }
  }
}

std::optional<std::string> Replacer::lasting_obstacle(const DueNode& due, const NodeAssessment& assessment) {
  if (assessment.stays && forbids_replacement(*assessment.stays)) {
    return sentence(*assessment.stays, NodeVerdict{.node = due.node});
  }
  const GroupState* group = cluster_.group_of(*due.node);
  if (group == nullptr) return std::nullopt;  // another autoscaler decides what may be evicted

  if (group->group->max <= group->group->min && group->target <= group->group->min) {
    return fmt::format("the group {} can neither grow nor shrink: raise its maximum", group->id());
  }
  for (const BlockingPod& blocker : assessment.blockers) {
    if (blocker.reason != BlockingPodReason::RunningBuild) return sentence(blocker);
  }
  for (const Pod* pod : assessment.moved) {
    const auto pin = ledger_.fitter(*pod).pinned();
    if (pin && pin->cause != Pin::Cause::PodAffinity && pin->nodes.size() <= 1) {
      return fmt::format("{} can run on no other node", pod->key());
    }
  }
  // One that has begun keeps its turn: the node before it may just have spent the budget.
  if (due.began) return std::nullopt;
  const std::vector<BlockingPod> unpaid = without_budget(assessment);
  return unpaid.empty() ? std::nullopt : std::optional{sentence(unpaid.front())};
}

// A budget need not pay for all of the node's pods at once: a removal evicts each as soon as it may.
std::vector<BlockingPod> Replacer::without_budget(const NodeAssessment& assessment) {
  std::vector<BlockingPod> unpaid;
  for (const Pod* pod : assessment.evictions()) {
    std::ranges::copy(budgets_.value().overdrawn_by({&pod, 1}), std::back_inserter(unpaid));
  }
  return unpaid;
}

// Other pods are evicted only once the builds have ended, and so can have the room that was held for those.
void Replacer::add_demand(Chosen& chosen) {
  for (const Pod* build : chosen.assessment.builds) {
    chosen.needs.push_back({next_builds_.emplace_back(next_build_like(*build)).get(), Origin::NextBuild});
  }
  if (!chosen.assessment.builds.empty() || !cluster_.has_provider) return;
  add_needs(chosen.needs, chosen.assessment.moved, Origin::Displaced);
  for (const Pod* pod : chosen.assessment.moved) ledger_.lift(*pod, chosen.id);
}

Minimums Replacer::count_started_nodes() const {
  Minimums minimums{cluster_, input_.scale_down.min_nodes};
  for (NodeId id = 0; id < ledger_.size(); ++id) {
    const Node& node = ledger_.node(id);
    if (!ledger_.present(id) || cluster_.of(node).readiness == Readiness::NotStarted) continue;
    minimums.add(node, cluster_.of(node).group && input_.cluster_policy.node_selector.matches(node.labels));
  }
  return minimums;
}

void Replacer::size_groups() {
  const bool nodes_are_coming =
      std::ranges::any_of(cluster_.groups, [](const GroupState& group) { return group.upcoming > 0; });
  Minimums minimums = count_started_nodes();
  std::map<std::size_t, int> leaving;
  for (const Chosen& chosen : chosen_) {
    const Node& node = ledger_.node(chosen.id);
    const auto index = cluster_.of(node).group;
    if (!index) continue;
    GroupState& group = cluster_.groups[*index];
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

Needs Replacer::needs() const {
  Needs needs;
  for (const Chosen& chosen : chosen_) needs.insert(needs.end(), chosen.needs.begin(), chosen.needs.end());
  return needs;
}

// Returns the first of the node's Needs that has no room on a node that can take it now.
const Pod* Replacer::note_answers(Chosen& chosen, const ScaleUpPlan& scale_up) const {
  const Pod* unplaced = nullptr;
  for (const auto& [pod, origin] : chosen.needs) {
    if (const Unmet* unmet = cluster_.has_provider ? scale_up.why_unmet(*pod) : nullptr) {
      std::get<replacement::UnderWay>(chosen.replacement.stage).no_new_node = sentence(*unmet);
    }
    const auto* placed = scale_up.answer<need::Placed>(*pod);
    const Node* to = placed != nullptr ? &ledger_.node(placed->node) : nullptr;
    if (to != nullptr && cluster_.of(*to).readiness == Readiness::Ready && !cluster_.of(*to).replacing) {
      if (origin == Origin::Displaced) chosen.moves.push_back({pod, to});
    } else if (unplaced == nullptr) {
      unplaced = pod;
    }
  }
  if (unplaced != nullptr) chosen.moves.clear();
  return unplaced;
}

// Such as a run's next task, whose workspace is on this node's disk.
const Pod* Replacer::pinned_pod_waiting_for(const Chosen& chosen, const ScaleUpPlan& scale_up) const {
  for (const Pod* pod : ledger_.pods_on(chosen.id)) {
    if (pod->node.empty() && !pod->traits->daemon && !is_headroom(*pod)) return pod;
  }
  for (const Unmet& unmet : scale_up.unmet) {
    const bool only_here = unmet.pin && unmet.pin->nodes.size() == 1 && unmet.pin->nodes.front() == chosen.id;
    if (only_here && is_waiting_pod(unmet.origin) && is_build(*unmet.pods.front())) return unmet.pods.front();
  }
  return nullptr;
}

Time Replacer::earliest_removal(const Node& node) const {
  Time earliest = std::max(memory_.lingering.until(node), memory_.lingering_while_replaced.until(node));
  for (const EndedRemoval& attempt : memory_.ended) {
    if (attempt.order.node != node.name) continue;
    const bool aborted = attempt.result.end == RemovalEnd::Aborted;
    const Duration rest = aborted ? input_.scale_down.removal.linger_time : input_.scale_down.delay_after_failure;
    earliest = std::max(earliest, attempt.ended + rest);
  }
  return earliest;
}

Verdict Replacer::judge_emptied(Chosen& chosen, const Pod* unplaced, Minimums& minimums) {
  const Node& node = ledger_.node(chosen.id);
  NodeAssessment& assessment = chosen.assessment;
  const Time since = chosen.replacement.since().value();
  if (!cluster_.has_provider) {
    if (unplaced == nullptr) chosen.replacement.stage = replacement::Emptied{since};
    if (!assessment.blockers.empty()) return verdict::Unremovable{unremovable::BlockedByPod{}};
  }
  if (unplaced != nullptr) return verdict::Unremovable{unremovable::NoPlaceToMovePods{unplaced->key()}};
  if (cluster_.has_provider) {
    if (auto minimum = minimums.forbid(node)) return verdict::Unremovable{std::move(*minimum)};
    assessment.blockers = without_budget(assessment);
    if (!assessment.blockers.empty()) return verdict::Unremovable{unremovable::BlockedByPod{}};
    minimums.take(node);
  }
  return verdict::Unneeded{since, std::max(since, earliest_removal(node)), assessment.evictions(),
                           assessment.lost_builds};
}

void Replacer::judge(const ScaleUpPlan& scale_up) {
  if (chosen_.empty()) return;

  Minimums minimums = count_started_nodes();
  for (Chosen& chosen : chosen_) {
    const Pod* unplaced = note_answers(chosen, scale_up);
    const bool has_room = unplaced == nullptr;
    if (chosen.assessment.builds.empty()) {
      chosen.verdict = judge_emptied(chosen, has_room ? pinned_pod_waiting_for(chosen, scale_up) : unplaced, minimums);
      continue;
    }
    const Time since = chosen.replacement.since().value();
    verdict::Retiring retiring{since, since};
    // Until there is room elsewhere, a dismissed runner's successor would come straight back.
    for (const Pod* build : chosen.assessment.builds) {
      const Runner* runner = has_room && input_.scale_down.dismiss_idle_runners ? idle_runners_->find(*build) : nullptr;
      if (runner != nullptr) retiring.idle_runners.push_back({build, runner});
    }
    chosen.verdict = std::move(retiring);
  }
  for (const Chosen& chosen : chosen_) ledger_.remove_node(chosen.id);
}

void Replacer::add_verdicts(std::vector<NodeVerdict>& verdicts) {
  for (auto& [id, waiting] : others_) verdicts.at(id).replacement = std::move(waiting);
  for (Chosen& chosen : chosen_) {
    NodeVerdict& judged = verdicts.at(chosen.id);
    judged.utilization = chosen.assessment.utilization;
    judged.verdict = std::move(chosen.verdict);
    judged.blockers = std::move(chosen.assessment.blockers);
    judged.moves = std::move(chosen.moves);
    judged.replacement = std::move(chosen.replacement);
  }
}

}  // namespace stepdown
