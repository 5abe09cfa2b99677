#include "core/loop/pass.hpp"

#include <algorithm>

#include "core/cluster/marks.hpp"
#include "core/model/overloaded.hpp"
#include "core/replace/replacer.hpp"
#include "core/runs/stranded.hpp"
#include "core/scaledown/due.hpp"
#include "core/scaledown/planner.hpp"
#include "core/scaleup/new_nodes.hpp"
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

void observe_runs(Plan& plan, const Objects& objects, Memory& memory, const Policy& policy) {
  const std::vector<LiveRun> runs = find_live_runs(objects.pods);
  memory.learner.observe(objects, runs, plan.time);
  ProfileStore& profiles = memory.learner.profiles();
  if (policy.store_profiles) plan.profiles = profiles.due_writes(policy.scan_interval, plan.time);
  plan.run_room = assess_run_room(objects, runs, profiles, memory.runs, policy.scan_interval, plan.time);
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

// The kinds of node that an anchor can count on: our groups', or without a provider those that are there.
std::vector<Node> node_shapes(const Plan& plan, const Ledger& ledger, const Selector& managed) {
  std::vector<Node> shapes;
  for (const NodeTemplate& each : plan.scale_up.templates) shapes.push_back(shape_of(*each.node, each.free_room()));
  for (NodeId id = 0; !plan.cluster.has_provider && id < ledger.size(); ++id) {
    const Node& node = ledger.node(id);
    if (!ledger.present(id) || !node.ready || !managed.matches(node.labels)) continue;
    shapes.push_back(shape_of(node, with_pods_of(std::make_shared<const Node>(node), id, ledger).free_room()));
  }
  return distinct_shapes(std::move(shapes));
}

// Not those that hold runs, whose booked room a build would take.
FillOrder fill_order(const Plan& plan) {
  std::vector<NodeToFill> nodes;
  for (const NodeVerdict& judged : plan.nodes) {
    const Node& node = *judged.node;
    const auto* stays = judged.as<verdict::Unremovable>();
    const bool retiring = judged.as<verdict::Retiring>() != nullptr;
    const bool ours = stays != nullptr && !std::holds_alternative<unremovable::NotAutoscaled>(stays->why);
    if (!(ours || retiring) || judged.replacement || !node.ready || node.cordoned) continue;
    const NodeRoom& room = plan.run_room.nodes.at(node.name);
    if (room.booked + room.unbooked != Compute{} || judged.utilization.share == 0) continue;
    nodes.push_back({node.labels.get(kHostnameLabel), judged.group, retiring, judged.utilization.share,
                     judged.time_to_empty.value_or(Duration::max())});
  }
  return fill_order_of(std::move(nodes));
}

void add_headroom(Needs& needs, Plan& plan, const Objects& objects, Ledger& ledger, const HeadroomPolicy& policy) {
  plan.headroom = wanted_headroom(objects, plan.cluster, policy, plan.run_room.objects != nullptr, plan.time);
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
  if (advertising.offer) all.emplace_back(*advertising.offer);
  add(retaints);
  add(advertising.nodes);
  add(dismissals);  // after the taints, which steer the runners' replacements
  add(profiles);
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

  observe_runs(plan, objects, memory, policy);

  const Objects& planned = plan.run_room.objects ? *plan.run_room.objects : objects;
  Ledger ledger{planned};
  const auto displaced = remove_deleting_nodes(ledger, plan.cluster, memory.down, policy.cluster, now);
  const auto floors = room_for_stranded(plan.run_room, ledger, policy.cluster.provision_time, now);

  const auto halt = plan.halt ? std::optional{sentence(*plan.halt)} : std::nullopt;
  Replacer replacer{{planned, memory.cluster.nodes, policy.replace, policy.down, policy.cluster, halt, now},
                    plan.cluster,
                    ledger,
                    memory.down};

  Needs needs = pending_needs(planned.pods, policy.cluster.expendable_priority_cutoff);
  std::ranges::copy(replacer.needs(), std::back_inserter(needs));
  add_needs(needs, displaced, Origin::Displaced);
  add_needs(needs, plan.run_room.runs_to_come, Origin::NextBuild);
  add_headroom(needs, plan, objects, ledger, policy.headroom);
  plan.scale_up = plan_scale_up(planned, ledger, plan.cluster, needs, memory.up, policy.up, policy.cluster, now);
  note_headroom_met(plan, ledger);
  plan.waits = explain_waits(objects.pods, plan.scale_up, plan.cluster, memory.up, policy.cluster, stale);
  if (policy.book_runs || plan.run_room.has_pending_anchors || plan.cluster.has_provider) {
    memory.runs.shapes = node_shapes(plan, ledger, policy.cluster.node_selector);
  }

  const auto pinned = waiting_pinned(plan.scale_up, ledger);
  replacer.judge(plan.scale_up);
  if (plan.halt) memory.down.spare.emplace();  // no timer runs while we stand still
  plan.nodes = judge_nodes({planned, plan.cluster, memory.cluster.nodes, memory.learner, displaced, pinned, now,
                            node_prices(plan.cluster, policy.up.prices), plan.headroom},
                           std::move(ledger), memory.down, policy.down, policy.cluster);
  replacer.add_verdicts(plan.nodes);
  plan.next_builds = std::move(replacer).next_builds();
  plan.retaints = plan_taints(plan.nodes, policy.down, plan.halt.has_value());
  if (!plan.halt) plan.dismissals = plan_dismissals(plan.nodes, now);
  const bool packs = policy.book_runs && policy.pack_builds && policy.down.retire && !plan.halt;
  const AdvertisingPolicy advertising{policy.book_runs && plan.halt != HaltReason::Paused, policy.home_namespace,
                                      policy.scan_interval, packs ? fill_order(plan) : FillOrder{}};
  plan.advertising = plan_advertising(objects.nodes, plan.run_room, floors, memory.runs, advertising, now);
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

bool record_write(const ClusterWrite& write, bool succeeded, Memory& memory, Time now) {
  return match(
      write, [&](const AdvertiseRoom& each) { return record_write(each, succeeded, memory.runs, now); },
      [&](const WriteOffer& each) { return record_write(each, succeeded, memory.runs, now); },
      [&](const ProfileWrite& each) { return memory.learner.profiles().record_write(each, succeeded, now); },
      [](const auto&) { return true; });
}

}  // namespace stepdown
