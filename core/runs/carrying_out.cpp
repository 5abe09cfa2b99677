#include "core/runs/carrying_out.hpp"

#include "core/fit/identity.hpp"
#include "core/fit/schedulers.hpp"
#include "core/runs/making_room.hpp"
#include "core/runs/migration.hpp"

namespace stepdown {

void PlacementCalls::carry_out(const Placements& placements) const {
  const std::vector<NodeCloser::State> states = close_nodes(placements);
  std::vector<NodeId> settled;
  for (NodeId id = 0; id < ledger.size(); ++id) {
    const bool is_settled = states[id] == NodeCloser::State::Closed || states[id] == NodeCloser::State::Open;
    if (is_settled && books.of(id).keeps_room) settled.push_back(id);
  }
  make_booked_room(settled, objects, ledger, books, memory, policy, plan, now);

  for (const Placements::Start& each : placements.starts) release_if_ready(each, states[each.node]);
  for (const Placements::OfPod& each : placements.followers) let_follower_in(*each.pod, each.node, states[each.node]);
  for (const auto& [pod, node, awaits_room] : placements.plain_pods) {
    if (!awaits_room) let_plain_pod_in(*pod, ledger.node(node).name);
  }
  for (const Pod* pod : placements.bare_lifts) usher.lift_gate(*pod);
}

void PlacementCalls::release_all(std::span<const Pod* const> pending) const {
  for (NodeId id = 0; id < ledger.size(); ++id) closer.set(id, false);
  for (const Pod* pod : pending) usher.lift_gate(*pod);
  if (std::ranges::any_of(pending, [](const Pod* pod) { return pod->traits->anchor->requests_run_resources; })) {
    prepare_every_node(objects.nodes, memory, plan, now);
  }
  plan.has_waiting_pods = false;
}

std::vector<NodeCloser::State> PlacementCalls::close_nodes(const Placements& placements) const {
  // A pod that may not be changed would wait where it has room, so its node opens instead.
  std::vector<bool> must_open(ledger.size());
  for (const auto* pods : {&placements.plain_pods, &placements.followers}) {
    for (const Placements::OfPod& each : *pods) {
      if (usher.is_refused_in(each.pod->ns) && !tolerates_closed_nodes(*each.pod)) must_open[each.node] = true;
    }
  }
  for (const Placements::Start& each : placements.starts) {
    if (usher.is_refused_in(each.run->anchor->ns)) must_open[each.node] = true;
  }
  std::vector<NodeCloser::State> states;
  for (NodeId id = 0; id < ledger.size(); ++id)
    states.push_back(closer.set(id, books.of(id).keeps_room && !must_open[id]));
  return states;
}

void PlacementCalls::release_if_ready(const Placements::Start& start, NodeCloser::State state) const {
  const Run& run = *start.run;
  const Node& node = ledger.node(start.node);
  if (state == NodeCloser::State::Closing) return closer.wait_for(start.node);
  if (state == NodeCloser::State::AwaitsDaemons || start.awaits_room) return;
  if (run.anchor->traits->anchor->requests_run_resources &&
      !prepare_for_old_anchor(*run.anchor, node, usher, memory, plan, now))
    return;
  usher.let_in(*run.anchor, node.name, true);
  if (!start.lacks.empty()) {
    plan.tell(run, RunNotice::Kind::LetGo, start.lacks);
  } else if (!closer.can_close(start.node)) {
    plan.tell(run, RunNotice::Kind::LetGo, fmt::format("{} cannot be closed, so others may take its room", node.name));
  } else {
    plan.tell(run, RunNotice::Kind::Booked, std::string{name_of(run.booking().basis)});
  }
  for (const Pod* follower : run.followers) let_follower_in(*follower, start.node, state);
}

void PlacementCalls::let_follower_in(const Pod& follower, NodeId node, NodeCloser::State state) const {
  if (!follower.pending() || follower.scheduling == Scheduling::Gated) return;
  // Until its leader is bound, the scheduler would take such a step for the first of its run, and put it anywhere.
  const Pod* const* leader = find_in(plan.following, &follower);
  if (follower.work->may_lead && leader != nullptr && (*leader)->node.empty()) return;
  usher.let_in(follower, state == NodeCloser::State::Open ? Symbol{} : ledger.node(node).name);
}

void PlacementCalls::let_plain_pod_in(const Pod& pod, const Symbol& node) const {
  const bool is_refused = pod.scheduling == Scheduling::Unschedulable || !has_default_filters(*pod.spec);
  if (!is_refused || !plan.closed_nodes.contains(node)) return;
  // We cannot tell which node such a pod can use.
  const bool is_unpredictable = !pod.spec->unmodelled.empty() || !has_default_filters(*pod.spec);
  usher.let_in(pod, is_unpredictable ? kEveryNode : node);
}

}  // namespace stepdown
