#include "core/loop/pass.hpp"

#include <algorithm>

#include "core/cluster/marks.hpp"
#include "core/loop/daemons_share.hpp"
#include "core/loop/webhook_offer.hpp"
#include "core/model/overloaded.hpp"
#include "core/runs/placer.hpp"
#include "core/scaledown/due.hpp"
#include "core/scaledown/planner.hpp"
#include "core/scaleup/scale_up.hpp"
#include "core/waiting/wait_tracker.hpp"

namespace stepdown {
namespace {

bool is_paused(const Objects& objects, const Symbol& home) {
  const auto ns = std::ranges::find(objects.namespaces, home, &Namespace::name);
  return ns != objects.namespaces.end() && (*ns)->annotations.get(kPausedAnnotation).str() == "true";
}

std::optional<HaltReason> find_halt(const Objects& objects, const ClusterState& cluster, bool stale,
                                    const RunsMemory& runs, const Policy& policy, Time now) {
  if (is_paused(objects, policy.home_namespace)) return HaltReason::Paused;
  if (!policy.down.enabled) return HaltReason::Disabled;
  if (!cluster.healthy) return HaltReason::ClusterUnhealthy;
  if (stale) return HaltReason::StaleCloudView;
  // Steering would crowd such runs on a few nodes, and fail jobs that the scheduler alone would have spread.
  if (!cluster.has_provider && policy.down.retire && runs.last_unheld_run &&
      now - *runs.last_unheld_run < policy.cluster.provision_time)
    return HaltReason::RunsNotHeld;
  return std::nullopt;
}

RunsPolicy runs_policy_now(const Objects& objects, const ClusterState& cluster, const Memory& memory,
                           const Policy& policy, Time now) {
  RunsPolicy runs = runs_policy(policy);
  runs.has_provider = cluster.has_provider;
  runs.holds = policy.book_runs && !is_paused(objects, policy.home_namespace) &&
               !memory.runs.offering.has_lapsed(now) && !memory.runs.placeholders.cannot_be_made(now);
  return runs;
}

std::vector<NodeTemplate> templates_of(std::span<const Candidate> groups) {
  std::vector<NodeTemplate> templates;
  for (const Candidate& group : groups) {
    if (group.node_template && group.max > 0) templates.push_back(*group.node_template);
  }
  return templates;
}

// A hold of a moment is not worth a write.
std::vector<ExplainHold> explain_holds(const Plan& plan, const RunsMemory& memory) {
  constexpr std::size_t kMaxPerPass = 20;
  constexpr Duration kMoment = 10s;
  std::vector<ExplainHold> explanations;
  for (const auto& [pod, reason] : plan.waits) {
    const RunMemory* run = pod->scheduling == Scheduling::Held ? find_in(memory.runs, pod->uid) : nullptr;
    if (run == nullptr || (reason.cause == WaitCause::Placing && plan.time - run->first_seen < kMoment)) continue;
    std::string message = fmt::format("stepdown holds this pod: {}", reason.message);
    if (message != run->explained && explanations.size() < kMaxPerPass)
      explanations.push_back({PodRef::of(*pod), std::move(message)});
  }
  return explanations;
}

// Only a build that gets a node of ours counts, so pods that can never run buy no headroom.
void count_arrivals(std::span<const PodChange> changes, const Ledger& ledger, const ClusterState& cluster,
                    Memory& memory, const ClusterPolicy& policy, Time now) {
  std::vector<const Pod*> bound;
  for (const auto& [before, after] : changes) {
    if (!after || (before && !before->node.empty()) || !is_build(*after) || after->work->role == Role::Follower)
      continue;
    const auto node = ledger.find(after->node);
    if (node && cluster.manages(ledger.node(*node), policy)) bound.push_back(after.get());
  }
  std::ranges::sort(bound, {}, [](const Pod* build) { return std::tie(build->created, build->uid); });
  const Duration remembered = memory_of_arrivals(policy.provision_time);
  for (const Pod* build : bound) {
    const RunMemory* run = find_in(memory.runs.runs, build->uid);
    const Resources request = build->spec->request + (run != nullptr ? run->booking->amount : Resources{});
    memory.up.arrivals.add(build->spec->node_rules, request, std::min(build->created, now), remembered);
  }
  memory.up.arrivals.end_pass(now, remembered);
}

void add_headroom(Needs& needs, Plan& plan, Ledger& ledger) {
  for (const Headroom& headroom : plan.headroom) add_needs(needs, headroom.pods, Origin::Headroom);
  for (NodeId id = 0; !plan.headroom.empty() && id < ledger.size(); ++id) {
    if (const GroupState* group = plan.cluster.group_of(ledger.node(id))) ledger.set_group(id, group->id());
  }
}

// The unmet first. Room on a closed node needs no placeholder, and a CapacityBuffer is for the neighbour to act on.
std::vector<const Pod*> headroom_for_placeholders(const Plan& plan, const Ledger& ledger) {
  std::vector<const Pod*> pods;
  for (const Headroom& headroom : plan.headroom) {
    for (const PodPtr& pod : headroom.pods) {
      const auto* placed = plan.scale_up.answer<need::Placed>(*pod);
      const bool is_on_closed_node =
          placed != nullptr && plan.runs.closed_nodes.contains(ledger.node(placed->node).name);
      if (!headroom.is_buffer && !is_on_closed_node) pods.push_back(pod.get());
    }
  }
  std::ranges::stable_partition(pods, [&](const Pod* pod) { return plan.scale_up.why_unmet(*pod) != nullptr; });
  return pods;
}

void note_headroom_met(Plan& plan, const Ledger& ledger) {
  for (Headroom& headroom : plan.headroom) {
    const Unmet* unmet = nullptr;
    for (const PodPtr& pod : headroom.pods) {
      const auto* placed = plan.scale_up.answer<need::Placed>(*pod);
      if (placed != nullptr && plan.cluster.of(ledger.node(placed->node)).readiness == Readiness::Ready) {
        headroom.nodes.push_back(placed->node);
      }
      if (const Unmet* why = plan.scale_up.why_unmet(*pod)) unmet = why;
    }
    if (unmet != nullptr) headroom.fault = summary_of(unmet->why).message.str();
  }
}

bool stops_node_removals(std::optional<HaltReason> halt) {
  return halt == HaltReason::Paused || halt == HaltReason::Disabled;
}

std::vector<RemovalOrder> plan_removals(const Plan& plan, const Snapshot& snapshot, bool stale,
                                        const ScaleDownMemory& memory, const Policy& policy) {
  const Time now = plan.time;
  const Resumption resumption{now, snapshot.cloud ? snapshot.cloud->as_of : now, !stops_node_removals(plan.halt)};
  if (stale && resumption.may_delete) return {};
  auto orders = abandoned_removals(snapshot.objects.nodes, plan.cluster, memory, policy.cluster, resumption);

  // A scale-up's own cooldown begins only when it is committed.
  const bool grows = !plan.scale_up.growths.empty() && policy.down.delay_after_add > 0s;
  if (!plan.halt && !grows) {
    std::ranges::move(due_removals(plan.nodes, plan.cluster, snapshot.objects.budgets, memory, policy.down, now),
                      std::back_inserter(orders));
  }
  if (plan.may_clean_up) add_cleanup_removals(orders, plan.cleanup.commands, memory, policy.down, now);
  return orders;
}

// The stages of a pass. Each adds its value to the plan, and charges the one ledger with the room that it gives out.
class Pass {
 public:
  Pass(const Snapshot& snapshot, Memory& memory, const Policy& policy, Time now)
      : snapshot_(snapshot),
        objects_(snapshot.objects),
        memory_(memory),
        policy_(policy),
        now_(now),
        stale_(snapshot.cloud && now - snapshot.cloud->as_of > policy.max_view_age),
        plan_{now},
        pods_(objects_.pods),
        ledger_(objects_),
        assessor_{objects_, plan_.cluster, memory.cluster.nodes, memory.down.workspaces, policy.down, policy.cluster,
                  now} {}

  void observe() {
    plan_.pending_pods = pods_.pending;
    plan_.cluster = assess(objects_, snapshot_.cloud.get(), memory_.cluster, policy_.cluster, now_);
    plan_.halt = find_halt(objects_, plan_.cluster, stale_, memory_.runs, policy_, now_);
    plan_.cleanup = plan_cleanup(objects_.nodes, plan_.cluster, memory_.cluster, policy_.cluster, now_);
    plan_.may_clean_up = plan_.halt != HaltReason::Paused && plan_.cluster.healthy && !stale_;
    memory_.down.forget_old_results(now_);
    memory_.down.observe_deletion_marks(objects_.nodes, now_);
    memory_.down.workspaces.observe(objects_);
    changes_ = memory_.learner.observe(objects_, now_);
    plan_.found_work = work_on_leaving_nodes(assessor_, ledger_, memory_.down);
    displaced_ = remove_deleting_nodes(ledger_, plan_.cluster, memory_.down, policy_.cluster, now_);
    groups_ = survey_groups(objects_, ledger_, plan_.cluster, memory_.up, policy_.up, policy_.cluster, now_);
    memory_.runs.templates = templates_of(groups_);
    memory_.cpu_per_core = cpu_left_per_core(ledger_, memory_.runs.templates, plan_.cluster, policy_.cluster);
  }

  void place_runs() {
    runs_policy_ = runs_policy_now(objects_, plan_.cluster, memory_, policy_, now_);
    plan_.runs = plan_runs(objects_, pods_, ledger_, memory_.learner.profiles(), memory_.runs, runs_policy_, now_);
    plan_.newly_bound_builds = newly_bound_builds(changes_);
    count_arrivals(std::exchange(changes_, {}), ledger_, plan_.cluster, memory_, policy_.cluster, now_);
    lift_expendable_pods(ledger_, policy_.cluster.expendable_priority_cutoff, now_);
  }

  void choose_departures() {
    const auto halt = plan_.halt ? std::optional{sentence(*plan_.halt)} : std::nullopt;
    plan_.forced_departures = plan_forced_departures(assessor_, ledger_, policy_.replace, halt);
    if (plan_.cluster.has_provider && !halt)
      plan_.evictions = stalled_builds(plan_.forced_departures, assessor_, ledger_);
    make_way_for(plan_.forced_departures, plan_.cluster, ledger_, policy_.cluster, policy_.down.min_nodes);
  }

  Needs gather_needs() {
    Needs needs = pending_needs(plan_.pending_pods, policy_.cluster.expendable_priority_cutoff);
    std::erase_if(needs, [&](const Need& need) {
      return plan_.runs.answers_for(*need.pod) || memory_.unused_room.is_passed_over(*need.pod, now_);
    });
    std::ranges::copy(plan_.runs.needs, std::back_inserter(needs));
    for (const ForcedDeparture& due : plan_.forced_departures) std::ranges::copy(due.needs, std::back_inserter(needs));
    add_needs(needs, displaced_, Origin::Displaced);
    plan_.headroom = wanted_headroom(objects_, plan_.cluster, memory_.up.arrivals, policy_.headroom,
                                     policy_.cluster.provision_time, now_);
    add_headroom(needs, plan_, ledger_);
    return needs;
  }

  void scale_up(Needs needs) {
    plan_.scale_up = plan_scale_up(objects_, ledger_, plan_.cluster, std::move(groups_), std::move(needs), memory_.up,
                                   policy_.up, policy_.cluster, now_);
    memory_.unused_room.take_back(plan_.scale_up, ledger_, policy_.cluster, policy_.scan_interval, now_);
    ask_neighbour();
    note_headroom_met(plan_, ledger_);
    plan_.has_news_for_runs = note_prospects(plan_.runs, plan_.scale_up, memory_.runs, runs_policy_, now_);
    plan_.waits = explain_waits(plan_.pending_pods, plan_.runs, plan_.scale_up, policy_.cluster, stale_);
  }

  void judge_nodes() {
    if (plan_.halt) memory_.down.spare.emplace();  // no timer runs while we stand still
    plan_.nodes = stepdown::judge_nodes({assessor_, plan_.forced_departures, plan_.scale_up, displaced_, plan_.headroom,
                                         memory_.learner, policy_.up.prices},
                                        std::move(ledger_), memory_.down);
    if (!policy_.down.delays_per_group) plan_.cooldown = memory_.down.cooldown({}, policy_.down, now_);
  }

  void plan_writes() {
    plan_.explanations = explain_holds(plan_, memory_.runs);
    plan_.retaints = plan_taints(plan_.nodes, policy_.down, plan_.halt.has_value(), now_);
    if (!plan_.halt) plan_.dismissals = plan_dismissals(plan_.nodes, now_);

    plan_.protection = plan_protection(pods_.with_protection, assessor_);
    plan_.offer = plan_offer(plan_, memory_, policy_);
    plan_.migration = plan_migration_end(objects_, policy_.home_namespace, memory_.runs, policy_.scan_interval, now_);
    if (policy_.store_profiles) plan_.profiles = memory_.learner.profiles().due_writes(policy_.scan_interval, now_);
    if (stale_) plan_.scale_up = {};
    plan_.removals = plan_removals(plan_, snapshot_, stale_, memory_.down, policy_);
  }

  Plan plan() && { return std::move(plan_); }

 private:
  // Runs have ordered their placeholders already, since that cannot wait for a pass.
  void ask_neighbour() {
    if (!runs_policy_.asks_neighbour() && plan_.runs.placeholders.pods.empty()) return;
    const auto needs =
        runs_policy_.asks_neighbour() ? headroom_for_placeholders(plan_, ledger_) : std::vector<const Pod*>{};
    const PlaceholderOrders headroom = memory_.runs.placeholders.order(Origin::Headroom, needs, plan_.runs.placeholders,
                                                                       ledger_, runs_policy_.placeholders(), now_);
    plan_.runs.add_calls(headroom);
    take_answers(plan_.runs.orders, plan_.scale_up);
    take_answers(headroom, plan_.scale_up);
  }

  const Snapshot& snapshot_;
  const Objects& objects_;
  Memory& memory_;
  const Policy& policy_;
  Time now_;
  bool stale_;  // the provider's view is
  Plan plan_;
  NotablePods pods_;
  Ledger ledger_;
  NodeAssessor assessor_;
  std::vector<PodChange> changes_;
  std::vector<const Pod*> displaced_;  // from the nodes that are being removed
  std::vector<Candidate> groups_;
  RunsPolicy runs_policy_;
};

}  // namespace

std::string_view name_of(HaltReason halt) {
  switch (halt) {
    case HaltReason::Disabled: return "Disabled";
    case HaltReason::Paused: return "Paused";
    case HaltReason::ClusterUnhealthy: return "ClusterUnhealthy";
    case HaltReason::RunsNotHeld: return "RunsNotHeld";
    case HaltReason::StaleCloudView: break;
  }
  return "StaleCloudView";
}

std::string_view sentence(HaltReason halt) {
  switch (halt) {
    case HaltReason::Disabled: return "--scale-down-enabled is off";
    case HaltReason::Paused: return "the namespace is annotated stepdown.dev/paused";
    case HaltReason::ClusterUnhealthy: return "too many nodes are unready";
    case HaltReason::RunsNotHeld: return "runners start without being held, so steering could fail their jobs";
    case HaltReason::StaleCloudView: break;
  }
  return "the provider has not been heard from lately";
}

Fault Plan::objection_to(const RemovalOrder& order) const {
  if (order.node.empty() ? !may_clean_up : stops_node_removals(halt)) return std::string{sentence(halt.value())};
  const std::string* work = find_in(found_work, order.node);
  return work != nullptr ? Fault{*work} : std::nullopt;
}

std::vector<ClusterWrite> Plan::writes() const {
  std::vector<ClusterWrite> all;
  const auto add = [&](const auto& some) { all.insert(all.end(), some.begin(), some.end()); };
  if (offer) all.emplace_back(*offer);
  add(protection);
  add(retaints);

  add(dismissals);  // after the taints, which steer the runners' replacements
  add(evictions);
  add(explanations);
  add(profiles);
  add(migration.nodes);
  if (migration.lease) all.emplace_back(*migration.lease);
  return all;
}

Plan plan_pass(const Snapshot& snapshot, Memory& memory, const Policy& policy, Time now) {
  Pass pass{snapshot, memory, policy, now};
  pass.observe();            // nodes to groups, sickness, halts; what is being removed leaves the ledger
  pass.place_runs();         // what each run books, and where it goes
  pass.choose_departures();  // the nodes that must leave: see core/scaledown/causes.hpp
  pass.scale_up(pass.gather_needs());
  pass.judge_nodes();  // a verdict for every node, and so the departures of the spare ones
  pass.plan_writes();
  return std::move(pass).plan();
}

RunsPlan look_at_runs(const Objects& objects, const Plan& last, Memory& memory, const Policy& policy, Time now) {
  Ledger ledger{objects};
  std::ignore = remove_deleting_nodes(ledger, last.cluster, memory.down, policy.cluster, now);
  RunsPolicy runs = runs_policy_now(objects, last.cluster, memory, policy, now);
  runs.is_whole_pass = false;
  return plan_runs(objects, NotablePods{objects.pods}, ledger, memory.learner.profiles(), memory.runs, runs, now);
}

RunsPolicy runs_policy(const Policy& policy) {
  constexpr Duration kBindingTime = 500ms;
  return {.home_namespace = policy.home_namespace,
          .managed_nodes = policy.cluster.node_selector,
          .scan_interval = policy.scan_interval,
          .provision_time = policy.cluster.provision_time,
          .binding_time = std::min(kBindingTime, policy.down.removal.delay_after_taint),
          .expendable_cutoff = policy.cluster.expendable_priority_cutoff,
          .drain = policy.down.drain};
}

void commit(const Plan& plan, Memory& memory) {
  for (const CloudCommand& command : plan.scale_up.commands) memory.cluster.ordered(command, plan.time);
  for (const Growth& growth : plan.scale_up.growths) memory.down.added_nodes(growth.group, plan.time);
  for (const RemovalOrder& order : plan.removals) memory.down.removal_began(order, plan.time);
}

void record_result(const RemovalOrder& order, const RemovalResult& result, Memory& memory, const Policy& policy,
                   Time now) {
  if (result.outcome) memory.cluster.answered(order.command.value(), *result.outcome, policy.cluster, now);
  memory.down.removal_ended(order.subject(), result, now);
}

bool record_write(const ClusterWrite& write, CallResult result, Memory& memory, Time now) {
  RunsMemory& runs = memory.runs;
  return match(
      write, [&](const WriteOffer& each) { return runs.offering.record(each.offer, result, now); },
      [&](const ProfileWrite& each) {
        return memory.learner.profiles().record_write(each, result == CallResult::Done, now);
      },
      [&](const ExplainHold& each) {
        RunMemory* run = find_in(runs.runs, each.pod.uid);
        if (run != nullptr && result != CallResult::Failed) run->explained = each.message;
        return false;  // the lift that follows will say what is wrong
      },
      [&](const SetProtection&) {
        return result != CallResult::Refused || !std::exchange(memory.protection_refused, true);
      },
      [&](const SetRunResources&) {
        return result != CallResult::Refused || !std::exchange(runs.run_resources_refused, true);
      },
      [](const auto&) { return true; });
}

}  // namespace stepdown
