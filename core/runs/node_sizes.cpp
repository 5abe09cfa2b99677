#include "core/runs/node_sizes.hpp"

#include "core/demand/hypothetical_pods.hpp"
#include "core/fit/node_rules.hpp"
#include "core/scaleup/new_nodes.hpp"

namespace stepdown {
namespace {

Resources usual_of(const std::vector<Resources>& rooms) {
  const auto larger = std::ranges::upper_bound(rooms, kUsualNode.cpu, {}, &Resources::cpu);
  return larger == rooms.begin() ? rooms.front() : *std::prev(larger);
}

}  // namespace

bool SizesForRun::can_hold(const Resources& followers) const {
  return std::ranges::any_of(rooms, [&](const Resources& room) { return fits_in(followers, room); }) ||
         (refused && std::ranges::none_of(*refused, [&](const Resources& size) { return fits_in(size, followers); }));
}

Resources SizesForRun::most_of(const Resources& wanted, const Resources& least, int percent_of_node) const {
  Resources best;
  std::tuple<bool, Quantity, Quantity> best_merit;
  for (const Resources& room : rooms) {
    const Resources given = min_of(wanted, max_of(percent_of(room, percent_of_node), min_of(least, room)));
    const std::tuple merit{fits_in(least, room), given.cpu, given.memory};
    if (merit < best_merit) continue;
    best = given;
    best_merit = merit;
    if (best == wanted) break;
  }
  return refused && can_hold(least) ? max_of(best, least) : best;
}

NodeSizes::NodeSizes(std::span<const Pod* const> pods_of_nodes, Ledger& ledger, const RunsMemory& memory,
                     const RunsPolicy& policy)
    : ledger_(ledger), memory_(memory), policy_(policy) {
  for (NodeId id = 0; id < ledger.size(); ++id) rooms_.push_back(ledger.node(id).allocatable);
  for (const Pod* pod : pods_of_nodes) {
    if (const auto node = ledger.find(pod->node)) rooms_[*node] -= pod->spec->request;
  }
}

void NodeSizes::add_sizes_of_neighbour(SizesForRun& sizes, const Pod& anchor) const {
  static const Symbol karpenter_label = "karpenter.sh/nodepool";
  const Shared<NodeRules>& rules = anchor.spec->node_rules;
  bool pool_is_empty = true;
  bool is_karpenter = false;
  for (NodeId id = 0; id < rooms_.size(); ++id) {
    const Labels& labels = ledger_.node(id).labels;
    if (!policy_.managed_nodes.matches(labels)) continue;
    pool_is_empty = pool_is_empty && !is_in_service(id, ledger_);
    is_karpenter = is_karpenter || labels.contains(karpenter_label);
  }
  const bool names_another_pool = std::ranges::any_of(policy_.managed_nodes.requirements, [&](const Requirement& each) {
    return rules->node_selector.contains(each.key) && !each.matches(rules->node_selector);
  });
  const bool has_seen_no_size = !sizes.ours;
  sizes.ours = sizes.ours || (!names_another_pool && (pool_is_empty || sizes.rooms.empty()));
  // Karpenter fits a node to its pods, so the present ones say nothing of the next.
  if (has_seen_no_size || is_karpenter) {
    const Resources usual{kUsualNode.cpu, kUsualNode.memory, kUsualNode.memory, Quantity::units(110)};
    sizes.rooms.push_back(max_of(usual - anchor.spec->request, {}));
    std::ranges::sort(sizes.rooms);
  }
  std::vector<Resources>& refused = sizes.refused.emplace();
  for (const RefusedSize& each : memory_.refused_sizes) {
    if (each.rules == rules) refused.push_back(each.followers);
  }
}

const SizesForRun& NodeSizes::of(const Pod& anchor) {
  const SizesForRun*& same_spec = by_spec_[anchor.spec.address()];
  if (same_spec != nullptr) return *same_spec;
  const Resources& own = anchor.spec->request;
  const auto [known, is_new] = sizes_.try_emplace({anchor.spec->node_rules.address(), own});
  SizesForRun& sizes = known->second;
  same_spec = &sizes;
  if (!is_new) return sizes;

  // Nodes of one type differ a little in memory and in their daemons, and the largest stands for them all.
  std::map<std::tuple<Quantity, std::int64_t, ResourceList>, Resources> by_type;
  const auto add = [&](const Node& node, const Resources& room) {
    if (!fits_in(own, room)) return false;
    Resources& largest =
        by_type[{node.allocatable.cpu, node.allocatable.memory.to_units() >> 30, node.allocatable.others}];
    largest = max_of(largest, room - own);
    return true;
  };
  const auto sorted_rooms = [&] {
    std::vector<Resources> rooms;
    std::ranges::copy(std::views::values(by_type), std::back_inserter(rooms));
    std::ranges::sort(rooms);
    return rooms;
  };
  for (const NodeTemplate& each : memory_.templates) {
    if (allows(*each.node, *anchor.spec->node_rules) && add(*each.node, each.free_room())) sizes.ours = true;
  }
  if (sizes.ours) sizes.usual = usual_of(sorted_rooms());
  const PodPtr any_such_anchor = next_build_like(anchor);
  const Fitter fitter = ledger_.fitter(*any_such_anchor);
  for (NodeId id = 0; id < rooms_.size(); ++id) {
    const Node& node = ledger_.node(id);
    if (!ledger_.present(id) || !fitter.suits(id) || !add(node, room_of(id))) continue;
    sizes.ours = sizes.ours || (!policy_.has_provider && policy_.managed_nodes.matches(node.labels));
  }
  sizes.rooms = sorted_rooms();
  if (policy_.asks_neighbour()) add_sizes_of_neighbour(sizes, anchor);
  if (sizes.ours && !policy_.has_provider) sizes.usual = usual_of(sizes.rooms);
  return sizes;
}

}  // namespace stepdown
