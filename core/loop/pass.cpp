#include "core/loop/pass.hpp"

#include <algorithm>

#include "core/cluster/marks.hpp"
#include "core/loop/webhook_offer.hpp"
#include "core/model/overloaded.hpp"
#include "core/replace/replacer.hpp"
#include "core/runs/placer.hpp"
#include "core/scaledown/due.hpp"
#include "core/scaledown/planner.hpp"
#include "core/scaleup/price.hpp"
#include "core/scaleup/scale_up.hpp"

namespace stepdown {
namespace {

bool is_paused(const Objects& objects, const Symbol& home) {
  const auto ns = std::ranges::find(objects.namespaces, home, &Namespace::name);
  return ns != objects.namespaces.end() && (*ns)->annotations.get(kPausedAnnotation).str() == "true";
}

std::optional<HaltReason> find_halt(const Objects& objects, const ClusterState& cluster, bool stale,
                                    const Policy& policy) {
  if (is_paused(objects, policy.home_namespace)) return HaltReason::Paused;
  if (!policy.down.enabled) return HaltReason::Disabled;
  if (!cluster.healthy) return HaltReason::ClusterUnhealthy;
  if (stale) return HaltReason::StaleCloudView;
  return std::nullopt;
}

RunsPolicy runs_policy_now(const Objects& objects, const ClusterState& cluster, const Memory& memory,
                           const Policy& policy, Time now) {
  RunsPolicy runs = runs_policy(policy);
  runs.has_provider = cluster.has_provider;
  runs.holds = policy.book_runs && !is_paused(objects, policy.home_namespace) && !memory.runs.offering.has_lapsed(now);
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

// Those that wait only for room: one that is pinned to no node at all would hold up retiring for good.
std::vector<const Pod*> waiting_pinned(const ScaleUpPlan& scale_up, Ledger& ledger) {
  std::vector<const Pod*> pods;
  for (const Unmet& unmet : scale_up.unmet) {
    if (!unmet.pin || !is_waiting_pod(unmet.origin)) continue;
    std::ranges::copy_if(unmet.pods, std::back_inserter(pods), [&](const Pod* pod) {
      const Fitter fitter = ledger.fitter(*pod);
      return is_build(*pod) && std::ranges::any_of(unmet.pin->nodes, [&](NodeId id) { return fitter.suits(id); });
    });
  }
  return pods;
}

std::function<double(const Node&)> node_prices(const ClusterState& cluster, const std::optional<PriceTable>& prices) {
  if (!prices) return {};
  return [&cluster, &prices](const Node& node) {
    const GroupState* group = cluster.group_of(node);
    return node_price(group != nullptr ? group->id() : Symbol{}, node, *prices);
  };
}

void add_headroom(Needs& needs, Plan& plan, const Objects& objects, Ledger& ledger, const HeadroomPolicy& policy) {
  plan.headroom = wanted_headroom(objects, plan.cluster, policy, plan.time);
  for (const Headroom& headroom : plan.headroom) add_needs(needs, headroom.pods, Origin::Headroom);
  for (NodeId id = 0; !plan.headroom.empty() && id < ledger.size(); ++id) {
    if (const GroupState* group = plan.cluster.group_of(ledger.node(id))) ledger.set_group(id, group->id());
  }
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
    if (unmet != nullptr) headroom.fault = wait_reason(*unmet, plan.cluster).message.str();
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

}  // namespace

std::string_view name_of(HaltReason halt) {
  switch (halt) {
    case HaltReason::Disabled: return "Disabled";
    case HaltReason::Paused: return "Paused";
    case HaltReason::ClusterUnhealthy: return "ClusterUnhealthy";
    case HaltReason::StaleCloudView: break;
  }
  return "StaleCloudView";
}

std::string_view sentence(HaltReason halt) {
  switch (halt) {
    case HaltReason::Disabled: return "--scale-down-enabled is off";
    case HaltReason::Paused: return "the namespace is annotated stepdown.dev/paused";
    case HaltReason::ClusterUnhealthy: return "too many nodes are unready";
    case HaltReason::StaleCloudView: break;
  }
  return "the provider has not been heard from lately";
}

bool Plan::calls_off(const RemovalOrder& order) const {
  return order.node.empty() ? !may_clean_up : stops_node_removals(halt);
}

std::vector<ClusterWrite> Plan::writes() const {
  std::vector<ClusterWrite> all;
  const auto add = [&](const auto& some) { all.insert(all.end(), some.begin(), some.end()); };
  if (offer) all.emplace_back(*offer);
  add(retaints);

  add(dismissals);  // after the taints, which steer the runners' replacements
  add(explanations);
  add(profiles);
  add(migration.nodes);
  if (migration.lease) all.emplace_back(*migration.lease);
  return all;
}

Plan plan_pass(const Snapshot& snapshot, Memory& memory, const Policy& policy, Time now) {
  const Objects& objects = snapshot.objects;
  const bool stale = snapshot.cloud && now - snapshot.cloud->as_of > policy.max_view_age;
  Plan plan{now, assess(objects, snapshot.cloud.get(), memory.cluster, policy.cluster, now)};
  plan.halt = find_halt(objects, plan.cluster, stale, policy);
  plan.cleanup = plan_cleanup(objects.nodes, plan.cluster, memory.cluster, policy.cluster, now);
  plan.may_clean_up = plan.halt != HaltReason::Paused && plan.cluster.healthy && !stale;
  memory.down.forget_old_results(now);
  memory.down.observe_deletion_marks(objects.nodes, now);

  memory.learner.observe(objects, now);

  Ledger ledger{objects};
  const auto displaced = remove_deleting_nodes(ledger, plan.cluster, memory.down, policy.cluster, now);
  auto groups = survey_groups(objects, ledger, plan.cluster, memory.up, policy.up, policy.cluster, now);
  memory.runs.templates = templates_of(groups);
  plan.runs = plan_runs(objects, ledger, memory.learner.profiles(), memory.runs,
                        runs_policy_now(objects, plan.cluster, memory, policy, now), now);
  lift_expendable_pods(ledger, policy.cluster.expendable_priority_cutoff, now);
  const auto halt = plan.halt ? std::optional{sentence(*plan.halt)} : std::nullopt;
  Replacer replacer{{objects, memory.cluster.nodes, policy.replace, policy.down, policy.cluster, halt, now},
                    plan.cluster,
                    ledger,
                    memory.down};

  Needs needs = pending_needs(objects.pods, policy.cluster.expendable_priority_cutoff);
  std::erase_if(needs, [&](const Need& need) { return plan.runs.answers_for(*need.pod); });
  std::ranges::copy(plan.runs.needs, std::back_inserter(needs));
  std::ranges::copy(replacer.needs(), std::back_inserter(needs));
  add_needs(needs, displaced, Origin::Displaced);

  add_headroom(needs, plan, objects, ledger, policy.headroom);
  plan.scale_up = plan_scale_up(objects, ledger, plan.cluster, std::move(groups), std::move(needs), memory.up,
                                policy.up, policy.cluster, now);
  note_headroom_met(plan, ledger);
  plan.has_news_for_runs = note_prospects(plan.runs, plan.scale_up, memory.runs);
  plan.waits = explain_waits(objects.pods, plan.runs, plan.scale_up, plan.cluster, policy.cluster, stale);
  plan.explanations = explain_holds(plan, memory.runs);

  const auto pinned = waiting_pinned(plan.scale_up, ledger);
  replacer.judge(plan.scale_up);
  if (plan.halt) memory.down.spare.emplace();  // no timer runs while we stand still
  plan.nodes = judge_nodes({objects, plan.cluster, memory.cluster.nodes, memory.learner, displaced, pinned, now,
                            node_prices(plan.cluster, policy.up.prices), plan.headroom},
                           std::move(ledger), memory.down, policy.down, policy.cluster);
  replacer.add_verdicts(plan.nodes);
  plan.next_builds = std::move(replacer).next_builds();
  plan.retaints = plan_taints(plan.nodes, policy.down, plan.halt.has_value());
  if (!plan.halt) plan.dismissals = plan_dismissals(plan.nodes, now);
  plan.offer = plan_offer(plan, memory.runs, policy);
  plan.migration = plan_migration_end(objects, policy.home_namespace, memory.runs, policy.scan_interval, now);
  if (policy.store_profiles) plan.profiles = memory.learner.profiles().due_writes(policy.scan_interval, now);
  if (!policy.down.delays_per_group) plan.cooldown = memory.down.cooldown({}, policy.down, now);

  if (stale) plan.scale_up = {};
  plan.removals = plan_removals(plan, snapshot, stale, memory.down, policy);
  return plan;
}

RunsPlan look_at_runs(const Objects& objects, const Plan& last, Memory& memory, const Policy& policy, Time now) {
  Ledger ledger{objects};
  std::ignore = remove_deleting_nodes(ledger, last.cluster, memory.down, policy.cluster, now);
  RunsPolicy runs = runs_policy_now(objects, last.cluster, memory, policy, now);
  runs.is_whole_pass = false;
  return plan_runs(objects, ledger, memory.learner.profiles(), memory.runs, runs, now);
}

RunsPolicy runs_policy(const Policy& policy) {
  constexpr Duration kBindingTime = 500ms;
  return {.managed_nodes = policy.cluster.node_selector,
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
      [&](const SetRunResources&) {
        return result != CallResult::Refused || !std::exchange(runs.run_resources_refused, true);
      },
      [](const auto&) { return true; });
}

}  // namespace stepdown
