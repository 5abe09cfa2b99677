#include "core/loop/pass.hpp"

#include <algorithm>

#include "core/cluster/marks.hpp"
#include "core/scaledown/due.hpp"
#include "core/scaledown/planner.hpp"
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

// Those that wait only for room: one that is pinned to no node at all would hold up retiring for good.
std::vector<const Pod*> waiting_pinned(const ScaleUpPlan& scale_up, Ledger& ledger) {
  std::vector<const Pod*> pods;
  for (const Unhelped& unhelped : scale_up.unhelped) {
    if (!unhelped.pin) continue;
    std::ranges::copy_if(unhelped.pods, std::back_inserter(pods), [&](const Pod* pod) {
      const Fitter fitter = ledger.fitter(*pod);
      return is_build(*pod) && std::ranges::any_of(unhelped.pin->nodes, [&](NodeId id) { return fitter.suits(id); });
    });
  }
  return pods;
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

std::vector<ClusterWrite> Plan::writes() const { return {retaints.begin(), retaints.end()}; }

Plan plan_pass(const Snapshot& snapshot, Memory& memory, const Policy& policy, Time now) {
  const Objects& objects = snapshot.objects;
  const bool stale = snapshot.cloud && now - snapshot.cloud->as_of > policy.max_view_age;
  Plan plan{now, assess(objects, snapshot.cloud.get(), memory.cluster, policy.cluster, now)};
  plan.halt = find_halt(objects, plan.cluster, stale, policy);
  plan.cleanup = plan_cleanup(objects.nodes, plan.cluster, memory.cluster, policy.cluster, now);
  plan.may_clean_up = plan.halt != HaltReason::Paused && plan.cluster.healthy && !stale;
  memory.down.forget_old_results(now);
  memory.down.observe_deletion_marks(objects.nodes, now);

  Ledger ledger{objects};
  const auto displaced = remove_deleting_nodes(ledger, plan.cluster, memory.down, policy.cluster, now);
  plan.scale_up = plan_scale_up(objects, ledger, plan.cluster, displaced, memory.up, policy.up, policy.cluster, now);
  const auto pinned = waiting_pinned(plan.scale_up, ledger);
  if (plan.halt) memory.down.spare.emplace();  // no timer runs while we stand still
  plan.nodes = judge_nodes({objects, plan.cluster, memory.cluster.nodes, displaced, pinned, now}, std::move(ledger),
                           memory.down, policy.down, policy.cluster);
  plan.retaints = plan_taints(plan.nodes, policy.down, plan.halt.has_value());
  if (!policy.down.delays_per_group) plan.cooldown = memory.down.cooldown({}, policy.down, now);

  if (stale) plan.scale_up = {};
  plan.removals = plan_removals(plan, snapshot, stale, memory.down, policy);
  return plan;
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

}  // namespace stepdown
