#include "core/scaledown/planner.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <unordered_map>

#include "core/cluster/marks.hpp"
#include "core/demand/hypothetical_pods.hpp"
#include "core/fit/prefetch.hpp"
#include "core/model/sort.hpp"
#include "core/scaledown/assessment.hpp"
#include "core/scaledown/forced_verdict.hpp"
#include "core/scaledown/forecast.hpp"
#include "core/scaledown/group_timers.hpp"
#include "core/scaledown/minimums.hpp"
#include "core/scaledown/stuck_tasks.hpp"

namespace stepdown {
namespace {

// Hysteresis: a retiring node reopens once half a node's worth of its group's builds fits nowhere else.
constexpr double kReopenShortfall = 0.5;
// A node takes a retiring one's place only if it would empty this much sooner.
constexpr double kTakeoverRatio = 0.6;

double share_of(const Pod& pod, const Node& node) {
  double share = 0;
  for (const auto& [resource, amount] : pod.spec->request.list()) {
    share = std::max(share, ratio(amount, node.allocatable.get(resource)));
  }
  return share;
}

// Such builds would let every node but one retire, and then all run on that one. A run's pods have their booking.
bool would_fit_anywhere(const Pod* build) {
  const Role role = build->work->role;
  return role != Role::Anchor && role != Role::Follower && Compute::of(build->spec->request) == Compute{};
}

// Lower for a dearer node. Nodes of one type differ a little in memory, so prices are compared in steps of 2%.
long price_rank(const NodeVerdict& judged, const std::optional<PriceTable>& prices) {
  const double price = prices ? node_price(judged.group, *judged.node, *prices) : 0;
  return price > 0 ? -std::lround(std::log(price) / std::log(1.02)) : std::numeric_limits<long>::max();
}

// One group's retirements so far. Groups often serve different pods, so each has its own hysteresis and reserve.
struct GroupRetirement {
  double slack = kReopenShortfall;
  std::optional<NodeId> last;
};

class ScaleDownPlanner {
 public:
  ScaleDownPlanner(const ScaleDownInput& input, Ledger& ledger, ScaleDownMemory& memory)
      : input_(input),
        assessor_(input.assessor),
        cluster_(assessor_.cluster),
        policy_(assessor_.policy),
        now_(assessor_.now),
        ledger_(ledger),
        memory_(memory),
        minimums_(cluster_, ledger, assessor_.cluster_policy, policy_.min_nodes),
        waiting_pinned_(builds_waiting_for_their_nodes(input.scale_up, ledger)) {}

  std::vector<NodeVerdict> plan() && {
    assess_all();
    judge_forced_departures();
    assessor_.budgets.spend(input_.displaced);
    judge_spare_nodes();
    for (NodeVerdict& judged : verdicts_) {
      const auto since = judged.spare_since();
      if (since && !judged.departure) judged.departure = {.stage = departure::UnderWay{*since}};
    }
    return std::move(verdicts_);
  }

 private:
  void judge_spare_nodes() {
    const std::vector<NodeId> drains = drain_candidates();
    const std::vector<NodeId> retirements = policy_.retire ? retirement_candidates() : std::vector<NodeId>{};
    Relocator relocator{ledger_, destinations(drains, retirements), memory_.hints};

    for (const NodeId node : retirements) relocator.set_closed(node, was_retiring(node));
    for (const NodeId node : drains) try_to_drain(node, relocator);
    for (const NodeId node : retirements) relocator.set_closed(node, false);
    if (!retirements.empty()) retire(retirements, relocator);

    if (policy_.retire) share_timers();
    memory_.hints = relocator.conclude([&](const Pod& pod, NodeId to) { note_move(pod, to); });
  }

  void assess_all() {
    assessments_ = assessor_.assess_all(ledger_);
    std::vector<Symbol> nodes_with_builds;
    std::int64_t builds = 0;
    Duration ages{};
    spare_before_.resize(ledger_.size());
    verdicts_.resize(ledger_.size());
    price_ranks_.resize(ledger_.size());
    for (NodeId id = 0; id < ledger_.size(); ++id) {
      const Node& node = ledger_.node(id);
      const GroupState* group = cluster_.group_of(node);
      NodeVerdict& judged = verdicts_[id];
      judged = {&node, group != nullptr ? group->id() : Symbol{}, {}, verdict::Deleting{}};
      spare_before_[id] = memory_.find_spare(node);
      if (!ledger_.present(id)) continue;
      NodeAssessment& assessment = assessments_[id];
      if (!assessment.builds.empty()) nodes_with_builds.push_back(node.name);
      price_ranks_[id] = price_rank(judged, input_.prices);
      judged.utilization = assessment.utilization;
      judged.blockers = std::move(assessment.blockers);
      if (assessment.stays) judged.verdict = verdict::Unremovable{*assessment.stays};
      builds += std::ssize(assessment.builds);
      ages += assessment.age_of_builds;
    }
    mean_age_of_builds_ = ages / std::max<std::int64_t>(builds, 1);
    if (!assessor_.cluster_policy.trusts_timestamps) {
      memory_.lingering.observe(nodes_with_builds, policy_.removal.linger_time, now_);
    }
  }

  void judge_forced_departures() {
    const ForcedVerdicts forced{assessor_, input_.scale_up, ledger_, minimums_};
    for (const ForcedDeparture& due : input_.forced) {
      NodeVerdict& judged = verdicts_[due.node];
      judged.departure = due.departure;
      if (due.assessment) forced.judge(due, memory_.earliest_removal(*judged.node, policy_), judged);
    }
    // The other nodes are judged as if all of these had gone.
    for (const ForcedDeparture& due : input_.forced) {
      if (!due.assessment) continue;
      if (verdicts_[due.node].as<verdict::Unneeded>() == nullptr) minimums_.set_aside(ledger_.node(due.node));
      ledger_.remove_node(due.node);
      assessments_[due.node] = {};
    }
  }

  [[nodiscard]] Time timer_of(NodeId node) const { return was_retiring(node) ? spare_before_[node]->since : now_; }

  [[nodiscard]] verdict::Unneeded unneeded(NodeId node, Time since) const {
    const NodeAssessment& assessment = assessments_[node];
    Time due = since + assessment.wait;
    if (assessment.lost_builds.empty()) due = std::max(due, memory_.lingering.until(ledger_.node(node)));
    return {since, due, assessment.evictions(), assessment.lost_builds};
  }

  [[nodiscard]] verdict::Retiring retiring(NodeId node) const {
    const Time since = timer_of(node);
    verdict::Retiring state{since, since + assessments_[node].wait, verdicts_[node].time_to_empty.value()};
    for (const Pod* build : assessments_[node].builds) {
      if (const Runner* runner = assessor_.dismissible(*build)) state.idle_runners.push_back({build, runner});
    }
    return state;
  }

  // An unneeded node counts too: a build that strays onto it must not reset its timer.
  [[nodiscard]] bool was_retiring(NodeId node) const { return spare_before_[node] != nullptr; }

  // Dearer nodes first, then empty ones, then the timers that have run longest, so that a newcomer resets none.
  [[nodiscard]] std::vector<NodeId> drain_candidates() const {
    std::vector<NodeId> nodes;
    for (NodeId id = 0; id < ledger_.size(); ++id) {
      if (ledger_.present(id) && !assessments_[id].stays) nodes.push_back(id);
    }
    sort_by(nodes, [&](NodeId id) {
      return std::tuple{price_ranks_[id],       !assessments_[id].moved.empty(),    timer_of(id),
                        ledger_.node(id).ready, assessments_[id].utilization.share, id};
    });
    return nodes;
  }

  // Dearer nodes first, then those that will be empty soonest.
  [[nodiscard]] std::vector<NodeId> retirement_candidates() {
    Forecast forecast{input_.learner, mean_age_of_builds_, now_};
    std::vector<NodeId> nodes;
    for (NodeId id = 0; id < ledger_.size(); ++id) {
      if (id + 1 < ledger_.size()) prefetch_pods(assessments_[id + 1].builds);
      if (!assessments_[id].held_only_by_builds) continue;
      nodes.push_back(id);
      std::vector<const Pod*> working = assessments_[id].builds;
      std::erase_if(working, [&](const Pod* build) { return assessor_.dismissible(*build) != nullptr; });
      verdicts_[id].time_to_empty = forecast.time_to_end(working);
    }
    sort_by(nodes, [&](NodeId id) {
      const double cost = to_seconds(verdicts_[id].time_to_empty.value()) * (was_retiring(id) ? kTakeoverRatio : 1);
      return std::tuple{price_ranks_[id], cost, !was_retiring(id), assessments_[id].utilization.share, id};
    });
    return nodes;
  }

  // The nodes that are surest to stay first, so that few pods have to be placed twice.
  [[nodiscard]] std::vector<NodeId> destinations(const std::vector<NodeId>& drains,
                                                 const std::vector<NodeId>& retirements) const {
    std::vector<NodeId> nodes;
    for (NodeId id = 0; id < ledger_.size(); ++id) {
      if (assessments_[id].stays && !(policy_.retire && assessments_[id].held_only_by_builds)) nodes.push_back(id);
    }
    nodes.insert(nodes.end(), retirements.rbegin(), retirements.rend());
    nodes.insert(nodes.end(), drains.rbegin(), drains.rend());
    std::erase_if(nodes, [&](NodeId id) { return !cluster_.of(ledger_.node(id)).works(); });
    return nodes;
  }

  // Takes the node out of the plan's cluster, or says why it cannot.
  std::optional<UnremovableReason> take_away(NodeId node, std::vector<const Pod*> pods, Relocator& relocator,
                                             const BuildPlacing* placing = nullptr) {
    if (auto minimum = minimums_.forbid(ledger_.node(node))) return minimum;
    const std::vector<const Pod*> evictions = assessments_[node].evictions();
    // As in Cluster Autoscaler, a pod that is marked safe to evict does not block. Its removal waits for the budget.
    auto unpaid = assessor_.budgets.overdrawn_by(evictions);
    std::erase_if(unpaid, [](const BlockingPod& each) { return each.pod->traits->safe_to_evict == SafeToEvict::Yes; });
    if (!unpaid.empty()) {
      std::vector<BlockingPod>& blockers = verdicts_[node].blockers;
      blockers.insert(blockers.begin(), unpaid.begin(), unpaid.end());
      return unremovable::BlockedByPod{};
    }
    std::ranges::copy(headroom_at_risk(input_.headroom, assessments_[node].moved, ledger_), std::back_inserter(pods));
    if (const Pod* unplaced = relocator.evacuate(node, std::move(pods), placing)) {
      if (is_headroom(*unplaced)) return unremovable::KeepsHeadroom{unplaced->traits->headroom};
      return unremovable::NoPlaceToMovePods{unplaced->key()};
    }
    minimums_.take(ledger_.node(node));
    assessor_.budgets.spend(evictions);
    return std::nullopt;
  }

  void try_to_drain(NodeId node, Relocator& relocator) {
    const NodeAssessment& assessment = assessments_[node];
    if (auto why = take_away(node, assessment.moved, relocator)) {
      verdicts_[node].verdict = verdict::Unremovable{std::move(*why)};
      return;
    }
    // Builds are given up only after the unready time, and the node need not sit through it again.
    const Time since = std::min(timer_of(node), now_ - (assessment.lost_builds.empty() ? 0s : assessment.wait));
    verdicts_[node].verdict = unneeded(node, since);
  }

  void retire(const std::vector<NodeId>& candidates, Relocator& relocator) {
    for (const Pod* task : waiting_pinned_) relocator.charge(*unpinned_.of(*task));
    const std::vector<const Pod*> stuck = stuck_tasks_by_node(waiting_pinned_, candidates, ledger_);

    std::unordered_map<Symbol, GroupRetirement> groups;
    for (std::size_t at = 0; at < candidates.size(); ++at) {
      if (at + 1 < candidates.size()) prefetch_pods(assessments_[candidates[at + 1]].builds);
      const NodeId node = candidates[at];
      GroupRetirement& group = groups[verdicts_[node].group];
      const bool newcomer = !was_retiring(node);
      const bool held_back = stuck[at] != nullptr;
      const auto why = newcomer && held_back
                           ? unremovable::NoPlaceToMovePods{stuck[at]->key()}
                           : try_to_retire(node, newcomer || held_back ? nullptr : &group.slack, relocator);
      if (why) {
        std::get<verdict::Unremovable>(verdicts_[node].verdict).cannot_retire = why;
        continue;
      }
      verdicts_[node].verdict = retiring(node);
      if (newcomer) group.slack = 0;  // or a node would start to retire on room that is not there
      group.last = node;
    }
    for (const auto& [name, group] : groups) {
      if (group.last) std::get<verdict::Retiring>(verdicts_[*group.last].verdict).reserve = true;
    }
  }

  std::optional<UnremovableReason> try_to_retire(NodeId node, double* slack, Relocator& relocator) {
    std::vector<const Pod*> pods = assessments_[node].moved;
    const std::vector<const Pod*>& builds = assessments_[node].builds;
    if (const auto unsized = std::ranges::find_if(builds, would_fit_anywhere); unsized != builds.end()) {
      return unremovable::BuildRequestsNothing{(*unsized)->key()};
    }
    pods.insert(pods.end(), builds.begin(), builds.end());
    double lacking = 0;
    BuildPlacing placing{[&](const Pod& pod) {
      const bool is_pinned = pod.work->role == Role::Follower && std::ranges::count(builds, &pod) > 0;
      return is_pinned ? unpinned_.of(pod) : &pod;
    }};
    if (slack != nullptr) {
      placing.may_stay_unplaced = [&](const Pod& pod) {
        lacking += share_of(pod, ledger_.node(node));
        return lacking <= *slack && (pod.traits->booked_room || (is_build(pod) && !pod.node.empty()));
      };
    }
    auto why = take_away(node, std::move(pods), relocator, &placing);
    if (!why && slack != nullptr) *slack -= lacking;
    return why;
  }

  // A node that has pods to evict keeps its own, and so does one that is unready or being replaced.
  void share_timers() {
    std::unordered_map<Symbol, GroupTimers> groups;
    for (NodeId id = 0; id < verdicts_.size(); ++id) {
      const NodeVerdict& judged = verdicts_[id];
      const NodeState& state = cluster_.of(*judged.node);
      if (judged.group.empty() || !state.works() || state.must_leave) continue;
      GroupTimers& timers = groups[judged.group];
      if (judged.as<verdict::Unremovable>() != nullptr && was_retiring(id)) timers.freed.push_back(timer_of(id));
      if (!judged.spare_since() || !assessments_[id].evictions().empty()) continue;
      (judged.as<verdict::Retiring>() != nullptr ? timers.retiring : timers.empty).push_back({id, timer_of(id)});
    }
    for (auto& [group, timers] : groups) {
      timers.share();
      for (const auto& [id, since] : timers.empty) verdicts_[id].verdict = unneeded(id, since);
      for (const auto& [id, since] : timers.retiring) {
        auto& state = std::get<verdict::Retiring>(verdicts_[id].verdict);
        state.since = since;
        state.due = since + assessments_[id].wait;
      }
    }
  }

  void note_move(const Pod& pod, NodeId to) {
    const auto home = ledger_.find(pod.node);
    if (home && verdicts_[*home].spare_since() && !verdicts_[*home].is_being_replaced())
      verdicts_[*home].moves.push_back({&pod, &ledger_.node(to)});
  }

  const ScaleDownInput& input_;
  const NodeAssessor& assessor_;
  const ClusterState& cluster_;
  const ScaleDownPolicy& policy_;
  Time now_;
  Ledger& ledger_;
  ScaleDownMemory& memory_;
  Minimums minimums_;
  std::vector<const Pod*> waiting_pinned_;
  UnpinnedPods unpinned_;
  Duration mean_age_of_builds_{};
  std::vector<NodeAssessment> assessments_;  // these four by NodeId
  std::vector<const SpareNode*> spare_before_;
  std::vector<long> price_ranks_;
  std::vector<NodeVerdict> verdicts_;
};

}  // namespace

std::vector<const Pod*> remove_deleting_nodes(Ledger& ledger, const ClusterState& cluster,
                                              const ScaleDownMemory& memory, const ClusterPolicy& policy, Time now) {
  const std::int32_t cutoff = policy.expendable_priority_cutoff;
  std::vector<const Pod*> displaced;
  for (NodeId id = 0; id < ledger.size(); ++id) {
    const Node& node = ledger.node(id);
    const NodeState* state = find_in(cluster.nodes, node.name);
    const bool leaving = (state != nullptr && state->readiness == Readiness::BeingDeleted) ||
                         memory.removals.contains(node.name) || node.find_taint(kDeletionTaint) != nullptr ||
                         node.find_taint(kDisruptedTaint) != nullptr;
    if (leaving) {
      std::ranges::copy_if(ledger.pods_on(id), std::back_inserter(displaced), [&](const Pod* pod) {
        const PodTraits& traits = *pod->traits;
        return traits.controller && !traits.daemon && !traits.mirror && !pod->terminating() && !is_build(*pod) &&
               !is_negligible(*pod, cutoff, now);
      });
      ledger.remove_node(id);
    }
  }
  return displaced;
}

std::map<Symbol, std::string> work_on_leaving_nodes(const NodeAssessor& assessor, const Ledger& ledger,
                                                    const ScaleDownMemory& memory) {
  std::map<Symbol, std::string> found;
  for (const auto& [name, removal] : memory.removals) {
    const auto id = ledger.find(name);
    if (!id || !ledger.node(*id).ready) continue;
    const bool is_forced = ledger.node(*id).find_taint(kReplacingTaint) != nullptr;
    if (const BlockingPod* run = assessor.workspaces.on(ledger.node(*id))) found.emplace(name, sentence(*run));
    for (const Pod* pod : ledger.pods_on(*id)) {
      const auto work = assessor.hidden_work_of(*pod);
      if (work && !(is_forced && drains_its_jobs(*work))) found.emplace(name, sentence(*work));
    }
  }
  return found;
}

void lift_expendable_pods(Ledger& ledger, std::int32_t cutoff, Time now) {
  for (NodeId id = 0; ledger.lowest_priority() < cutoff && id < ledger.size(); ++id) {
    for (std::size_t at = ledger.pods_on(id).size(); at-- > 0;) {
      const Pod& pod = *ledger.pods_on(id)[at];
      if (pod.spec->priority < cutoff && is_negligible(pod, cutoff, now)) ledger.lift(pod, id);
    }
  }
}

std::vector<NodeVerdict> judge_nodes(const ScaleDownInput& input, Ledger ledger, ScaleDownMemory& memory) {
  const NodeAssessor& assessor = input.assessor;
  if (!memory.spare) memory.restore_timers(assessor.objects.nodes, assessor.policy.timer_ttl, assessor.now);
  std::vector<NodeVerdict> verdicts = ScaleDownPlanner{input, ledger, memory}.plan();
  memory.spare->clear();
  for (const NodeVerdict& judged : verdicts) {
    if (const auto since = judged.spare_since(); since && !judged.is_being_replaced()) {
      memory.spare->emplace(judged.node->name, SpareNode{judged.node->uid, *since});
    }
  }
  return verdicts;
}

}  // namespace stepdown
