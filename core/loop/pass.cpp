#include "core/loop/pass.hpp"

#include <algorithm>
#include <array>

#include "core/cluster/marks.hpp"
#include "core/cluster/upkeep.hpp"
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

}  // namespace

std::string_view name_of(HaltReason halt) {
  constexpr std::array kNames{"Disabled", "Paused", "ClusterUnhealthy", "StaleCloudView"};
  return kNames.at(static_cast<std::size_t>(halt));
}

std::string_view sentence(HaltReason halt) {
  constexpr std::array kSentences{"--scale-down-enabled is off", "the namespace is annotated stepdown.dev/paused",
                                  "too many nodes are unready", "the provider has not been heard from lately"};
  return kSentences.at(static_cast<std::size_t>(halt));
}

std::vector<CloudCommand> Plan::commands() const {
  std::vector<CloudCommand> all = scale_up.commands;  // first, because a Resize names the size that it starts from
  all.insert(all.end(), upkeep.begin(), upkeep.end());
  return all;
}

Plan plan_pass(const Snapshot& snapshot, Memory& memory, const Policy& policy, Time now) {
  const Objects& objects = snapshot.objects;
  const bool stale = snapshot.cloud && now - snapshot.cloud->as_of > policy.max_view_age;
  Plan plan{now, assess(objects.nodes, snapshot.cloud.get(), memory.cluster, policy.cluster, now)};
  plan.halt = find_halt(objects, plan.cluster, stale, policy);
  memory.down.forget_old_results(now);

  Ledger ledger{objects};
  const auto displaced = remove_deleting_nodes(ledger, plan.cluster, memory.down, policy.cluster, now);
  plan.scale_up = plan_scale_up(objects, ledger, plan.cluster, displaced, memory.up, policy.up, policy.cluster, now);
  const auto pinned = waiting_pinned(plan.scale_up, ledger);
  if (plan.halt) memory.down.spare.emplace();  // no timer runs while we stand still
  plan.nodes = judge_nodes({objects, plan.cluster, displaced, pinned, now}, std::move(ledger), memory.down, policy.down,
                           policy.cluster);
  plan.retaints = plan_taints(plan.nodes, policy.down, plan.halt.has_value());
  if (!policy.down.delays_per_group) plan.cooldown = memory.down.cooldown({}, policy.down, now);

  if (stale) {
    plan.scale_up = {};
    return plan;
  }
  if (plan.halt != HaltReason::Paused) plan.upkeep = plan_upkeep(plan.cluster, memory.cluster, policy.cluster, now);
  plan.removals = abandoned_removals(objects.nodes, plan.cluster, memory.down, now - policy.cluster.view_lag);
  // A scale-up's own cooldown begins only when it is committed.
  const bool grows = !plan.scale_up.growths.empty() && policy.down.delay_after_add > 0s;
  if (!plan.halt && !grows) {
    std::ranges::move(due_removals(plan.nodes, plan.cluster, objects.budgets, memory.down, policy.down, now),
                      std::back_inserter(plan.removals));
  }
  return plan;
}

void commit(const Plan& plan, Memory& memory) {
  for (const CloudCommand& command : plan.commands()) memory.cluster.ordered(command, plan.time);
  for (const Growth& growth : plan.scale_up.growths) memory.down.added_nodes(growth.group, plan.time);
  for (const RemovalOrder& order : plan.removals) memory.down.removal_began(order, plan.time);
}

void record_result(const RemovalOrder& order, const RemovalResult& result, Memory& memory, const Policy& policy,
                   Time now) {
  if (result.outcome) memory.cluster.answered(order.deletion, *result.outcome, policy.cluster, now);
  memory.down.removal_ended(order.node, result, now);
}

}  // namespace stepdown
