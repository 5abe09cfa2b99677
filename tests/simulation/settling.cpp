#include "tests/simulation/settling.hpp"

#include <algorithm>

#include "core/cluster/marks.hpp"
#include "simulation/manifests.hpp"
#include "tests/simulation/wait_audit.hpp"

namespace stepdown::simulation {
namespace {

// Longer than any timer, cooldown or back-off, and than a clock can be wrong by.
constexpr Duration kSilence = 150min;
// Enough for the longest queue of builds that a scenario can leave.
constexpr Duration kMaxSettlingTime = 14 * 24h;

void await_silence(TestWorld& world, const AuditedKubernetes& kubernetes) {
  const Time began = world.clock.now();
  while (world.clock.now() - std::max({began, world.last_write, world.last_build}) < kSilence) {
    if (world.clock.now() - began > kMaxSettlingTime) return world.promise_broken("the cluster never settled");
    world.clock.run_for(10min);
    if (kubernetes.runs_a_task()) world.last_build = world.clock.now();
  }
}

bool is_instance_of(const Node& node, const Instance& instance) { return node.provider_id == instance.provider_id; }

bool is_due(const Node& node, const TestWorld& world) {
  const Duration max_age = world.scenario.policy.replace.max_node_age;
  return is_asked_to_retire(node) || (max_age > 0s && world.clock.now() - node.created > max_age);
}

int headroom_builds(const TestWorld& world) {
  int builds = 0;
  for (const HeadroomRule& rule : world.scenario.policy.headroom.rules) builds += rule.builds;
  return builds;
}

// Room is kept for the pods of a node that is due, even while the group is too full for all of them to move.
std::ptrdiff_t occupied_due_nodes(const TestWorld& world, const AuditedKubernetes& kubernetes) {
  return std::ranges::count_if(kubernetes.nodes().list(), [&](const NodePtr& node) {
    return is_due(*node, world) && !kubernetes.pods_on(node->name).empty();
  });
}

std::ptrdiff_t empty_nodes_in(const NodeGroup& group, const AuditedKubernetes& kubernetes) {
  return std::ranges::count_if(kubernetes.nodes().list(), [&](const NodePtr& node) {
    const auto is_its_machine = [&](const Instance& instance) { return is_instance_of(*node, instance); };
    return node->ready && std::ranges::any_of(group.instances, is_its_machine) &&
           kubernetes.pods_on(node->name).empty();
  });
}

void check_headroom(TestWorld& world, const AuditedKubernetes& kubernetes) {
  for (const HeadroomRule& rule : world.scenario.policy.headroom.rules) {
    std::int64_t builds = 0;
    for (const NodePtr& node : kubernetes.nodes().list()) {
      Quantity free = node->allocatable.cpu;
      for (const PodPtr& pod : kubernetes.pods_on(node->name)) {
        if (!pod->is_our_placeholder()) free -= pod->spec->request.cpu;
      }
      if (node->ready) builds += free.to_millis() / rule.size.cpu.to_millis();
    }
    if (builds < rule.builds) world.promise_broken(fmt::format("room was kept for only {} builds", builds));
  }
}

void check_placeholders(TestWorld& world, const AuditedKubernetes& kubernetes) {
  const All<Pod> pods = kubernetes.pods().list();
  if (std::ranges::any_of(pods, &Pod::has_run_gate)) return;
  if (std::ranges::count_if(pods, &Pod::is_our_placeholder) > headroom_builds(world))
    world.promise_broken("a placeholder was left behind");
}

void check_node(TestWorld& world, const Node& node, const AuditedKubernetes& kubernetes, const FaultyCloud& cloud) {
  // One that cannot be replaced, for want of room or of a budget, rightly goes on steering pods away.
  const bool waits_for_replacement =
      is_due(node, world) && node.find_taint(kDeletionTaint) == nullptr && !node.cordoned;
  // Whether a retiring node goes is up to the neighbour.
  const bool tainted = std::ranges::any_of(node.taints, [&](const Taint& taint) {
    return taint != kNotReady &&
           !(world.scenario.has_neighbour && (taint.key == kRetiringTaint || taint.key == kSoftTaint));
  });
  const bool annotated = node.annotations.size() > (is_asked_to_retire(node) ? 1U : 0U);
  const auto is_anchor = [&](const PodPtr& pod) {
    return kubernetes.records().at(pod->name.str()).owner.purpose == Purpose::Anchor;
  };
  if (node.closed && std::ranges::none_of(kubernetes.pods().list(), is_anchor))
    world.promise_broken(fmt::format("{} was left closed", node.name));
  // A dead machine that is not ours to remove any more keeps whatever it had.
  if ((node.cordoned || tainted || annotated || node.labels.contains(kRemovalLabel)) && node.ready &&
      !waits_for_replacement) {
    world.promise_broken(fmt::format("{} was left with a mark of ours", node.name));
  }
  const NodeGroup& group = *std::ranges::find(cloud.groups(), node.labels.get(kGroupLabel), &NodeGroup::id);
  const auto is_node = [&](const Instance& instance) {
    return std::ranges::any_of(kubernetes.nodes().all(),
                               [&](auto& each) { return is_instance_of(*each.second, instance); });
  };
  const bool removable = cloud.is_discovered(group.id) && !group.cannot_remove &&
                         std::ranges::any_of(group.instances, [&](auto& each) { return is_instance_of(node, each); });
  const bool may_be_needed =
      node.ready && empty_nodes_in(group, kubernetes) <= headroom_builds(world) + occupied_due_nodes(world, kubernetes);
  if (removable && std::ranges::count_if(group.instances, is_node) > group.min && !may_be_needed &&
      kubernetes.pods_on(node.name).empty()) {
    world.promise_broken(fmt::format("{} was left standing empty", node.name));
  }
}

}  // namespace

void settle(TestWorld& world, const AuditedKubernetes& kubernetes, const FaultyCloud& cloud) {
  world.set_faults({});
  await_silence(world, kubernetes);
  // Nodes that it may not remove can stay unready, and too many of those halt the controller.
  const auto unready = std::ranges::count_if(kubernetes.nodes().all(), [](auto& each) { return !each.second->ready; });
  if (unready > world.scenario.policy.cluster.ok_unready_count) return world.excuse(Excuse::TooManyUnreadyNodes);
  for (const auto& [name, node] : kubernetes.nodes().all()) check_node(world, *node, kubernetes, cloud);
  check_placeholders(world, kubernetes);
  if (std::ranges::none_of(cloud.groups(), [&](auto& group) { return could_grow(group, world, cloud); })) {
    return world.excuse(Excuse::NoGroupCouldGrow);
  }
  check_headroom(world, kubernetes);
  // A task whose assistant went with a dead node has nowhere to go.
  const auto is_free = [](const PodPtr& pod) { return pod->spec->affinity.empty(); };
  // A pod whose node was given up buys no other for longer than the silence lasts.
  if (std::ranges::any_of(kubernetes.pods_on({}), is_free)) {
    world.clock.run_for(world.scenario.policy.cluster.backoff_reset);
  }
  for (const PodPtr& pod : kubernetes.pods_on({})) {
    if (is_free(pod)) world.promise_broken(fmt::format("{} was left pending", pod->name));
  }
}

}  // namespace stepdown::simulation
