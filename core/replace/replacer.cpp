#include "core/replace/replacer.hpp"

#include <algorithm>

#include "core/scaledown/hypothetical_pods.hpp"

namespace stepdown {
namespace {

// A build never moves, but the next one like it needs room elsewhere, or it would land on the same node. This asks for
// that room and no more: it has none of the build's ties to volumes and other pods.
PodPtr stand_in_for(const Pod& build) {
  HypotheticalPods copies;
  Pod pod = *copies.unpinned(build);
  pod.spec = Shared{PodSpec{.request = pod.spec->request,
                            .node_rules = pod.spec->node_rules,
                            .host_ports = pod.spec->host_ports,
                            .priority = pod.spec->priority}};
  pod.labels = Shared{Labels{}};
  pod.uid = {};
  return std::make_shared<const Pod>(std::move(pod));
}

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
    chosen.demand.push_back(stand_ins_.emplace_back(stand_in_for(*build)).get());
  }
  if (!chosen.assessment.builds.empty() || !cluster_.has_provider) return;
  chosen.demand = chosen.assessment.moved;
  for (const Pod* pod : chosen.demand) ledger_.lift(*pod, chosen.id);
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

std::vector<const Pod*> Replacer::demand() const {
  std::vector<const Pod*> pods;
  for (const Chosen& chosen : chosen_) pods.insert(pods.end(), chosen.demand.begin(), chosen.demand.end());
  return pods;
}

void Replacer::note_unmet_demand(ScaleUpPlan& scale_up) {
  std::unordered_map<const Pod*, Chosen*> asked_for;
  for (Chosen& chosen : chosen_) {
    for (const Pod* pod : chosen.demand) asked_for.emplace(pod, &chosen);
  }
  for (Unhelped& unhelped : scale_up.unhelped) {
    const std::string why = sentence(unhelped);
    for (const Pod* pod : unhelped.pods) {
      const auto asker = asked_for.find(pod);
      if (asker == asked_for.end() || !cluster_.has_provider) continue;
      std::get<replacement::UnderWay>(asker->second->replacement.stage).no_new_node = why;
    }
    std::erase_if(unhelped.pods, [&](const Pod* pod) { return asked_for.contains(pod); });
  }
  std::erase_if(scale_up.unhelped, [](const Unhelped& unhelped) { return unhelped.pods.empty(); });
}

// Where scale-up has put the demand, as far as that is on nodes that can take it now.
std::unordered_map<const Pod*, const Node*> Replacer::find_new_places() const {
  std::unordered_map<const Pod*, const Node*> places;
  for (NodeId id = 0; id < ledger_.size(); ++id) {
    const Node& node = ledger_.node(id);
    if (cluster_.of(node).readiness != Readiness::Ready || cluster_.of(node).replacing) continue;
    for (const Pod* pod : ledger_.pods_on(id)) {
      if (!pod->node.empty() && pod->node != node.name) places.emplace(pod, &node);
    }
  }
  return places;
}

// Such as a run's next task, whose workspace is on this node's disk.
const Pod* Replacer::pinned_pod_waiting_for(const Chosen& chosen, const ScaleUpPlan& scale_up) const {
  for (const Pod* pod : ledger_.pods_on(chosen.id)) {
    if (pod->node.empty() && !pod->traits->daemon && !is_headroom(*pod)) return pod;
  }
  for (const Unhelped& unhelped : scale_up.unhelped) {
    const bool only_here = unhelped.pin && unhelped.pin->nodes.size() == 1 && unhelped.pin->nodes.front() == chosen.id;
    if (only_here && is_build(*unhelped.pods.front())) return unhelped.pods.front();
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

void Replacer::judge(ScaleUpPlan& scale_up) {
  if (chosen_.empty()) return;
  note_unmet_demand(scale_up);
  const auto places = find_new_places();
  Minimums minimums = count_started_nodes();
  for (Chosen& chosen : chosen_) {
    const auto unplaced = std::ranges::find_if(chosen.demand, [&](const Pod* pod) { return !places.contains(pod); });
    const bool has_room = unplaced == chosen.demand.end();
    if (chosen.assessment.builds.empty()) {
      chosen.verdict = judge_emptied(chosen, has_room ? pinned_pod_waiting_for(chosen, scale_up) : *unplaced, minimums);
      for (const Pod* pod : chosen.demand) {
        if (has_room) chosen.moves.push_back({pod, places.at(pod)});
      }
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
