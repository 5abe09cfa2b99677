#include "core/scaledown/relocator.hpp"

#include <algorithm>

#include <absl/container/inlined_vector.h>

#include "core/fit/domain_counts.hpp"
#include "core/fit/prefetch.hpp"

namespace stepdown {
namespace {

// Builds never move, and packing them afresh each time finds more nodes to spare.
bool takes_hints(const Pod& pod) { return !is_build(pod) && !pod.traits->booked_room; }

std::size_t hint_key(const Pod& pod) { return pod.ns.hash() ^ std::hash<ImmutableString>{}(pod.name); }

struct SizedPod {
  double size;  // the sum of its shares of its node's cpu and memory
  std::size_t position;
  const Pod* pod;

  // The largest comes first, and the first of equals.
  bool operator<(const SizedPod& other) const {
    return size != other.size ? size > other.size : position < other.position;
  }
};

absl::InlinedVector<SizedPod, 64> sized_on(const Node& node, std::span<const Pod* const> pods) {
  const auto nanos = [](Quantity amount) { return static_cast<double>(amount.to_nanos()); };
  const auto share = [&](Quantity part, double whole) { return whole > 0 ? nanos(part) / whole : 0; };
  const double cpu = nanos(node.allocatable.cpu);
  const double memory = nanos(node.allocatable.memory);
  absl::InlinedVector<SizedPod, 64> sized;
  for (const Pod* pod : pods) {
    const Resources& request = pod->spec->request;
    sized.push_back({share(request.cpu, cpu) + share(request.memory, memory), sized.size(), pod});
  }
  return sized;
}

}  // namespace

Relocator::Relocator(Ledger& ledger, std::vector<NodeId> destinations, const Hints& hints)
    : ledger_(ledger),
      destinations_(std::move(destinations)),
      positions_(ledger.size(), kNowhere),
      closed_(ledger.size()),
      takes_moved_pods_(ledger.size()),
      room_(destinations_.size()),
      dependents_(ledger),
      hints_(hints) {
  for (std::size_t position = 0; position < destinations_.size(); ++position) {
    positions_[destinations_[position]] = position;
    refresh(destinations_[position]);
  }
}

void Relocator::refresh(NodeId node) {
  if (positions_[node] == kNowhere) return;
  room_.set(positions_[node], ledger_.present(node) ? ledger_.free(node) : Resources{});
}

std::optional<NodeId> Relocator::find_place(const Pod& pod) {
  const Fitter fitter = ledger_.fitter(pod);
  const auto takes_it = [&](NodeId node) { return (!closed_[node] || pod.node.empty()) && fitter.fits(node); };
  if (const Symbol* hint = takes_hints(pod) ? find_in(hints_, hint_key(pod)) : nullptr) {
    const auto node = ledger_.find(*hint);
    if (node && positions_[*node] != kNowhere && takes_it(*node)) return node;
  }
  const std::size_t* start = find_in(first_not_ruled_out_, ledger_.anti_affinity_counts(pod));
  auto at = room_.find(pod.spec->request, start != nullptr ? *start : 0);
  if (!at) return std::nullopt;
  if (takes_it(destinations_[*at])) return destinations_[*at];
  // Most pods take the first node that has room. One that is pinned would try them all.
  if (auto pin = fitter.pinned()) {
    std::erase_if(pin->nodes, [&](NodeId node) { return positions_[node] == kNowhere || !takes_it(node); });
    if (pin->nodes.empty()) return std::nullopt;
    return std::ranges::min(pin->nodes, {}, [&](NodeId node) { return positions_[node]; });
  }
  while ((at = room_.find(pod.spec->request, *at + 1))) {
    if (takes_it(destinations_[*at])) return destinations_[*at];
  }
  return std::nullopt;
}

// Only between evacuations, when nothing can be undone any more.
void Relocator::skip_ruled_out(const Pod& pod) {
  const DomainCounts* repelling = ledger_.anti_affinity_counts(pod);
  if (repelling == nullptr) return;
  const Topology& hosts = repelling->topology();
  // Where nodes share a hostname, the pod may yet leave with the other.
  const auto is_ruled_out = [&](NodeId node) {
    return !ledger_.present(node) || (repelling->around(node) > 0 && hosts.nodes_in(hosts.domain_of(node)).size() == 1);
  };
  std::size_t& position = first_not_ruled_out_[repelling];
  while (position < destinations_.size() && is_ruled_out(destinations_[position])) ++position;
}

bool Relocator::charge(const Pod& pod) {
  const auto node = find_place(pod);
  if (!node) return false;
  ledger_.place(pod, *node);
  dependents_.note(pod, *node);
  refresh(*node);
  touched_.push_back(*node);
  if (takes_hints(pod)) takes_moved_pods_[*node] = true;
  return true;
}

const Pod* Relocator::place_all(std::span<const Pod* const> pods, const BuildPlacing* placing) {
  const auto place = [&](const Pod* pod) {
    return charge(*pod) || (placing != nullptr && placing->may_stay_unplaced && placing->may_stay_unplaced(*pod));
  };
  std::vector<const Pod*> later;  // they may fit once others of these have their places
  for (const Pod* real : pods) {
    const Pod* pod = placing != nullptr ? placing->unpinned(*real) : real;
    if (!depends_on_others(*pod)) {
      if (!place(pod)) return pod;
    } else if (!charge(*pod)) {
      later.push_back(pod);
    }
  }
  const auto unplaced = std::ranges::find_if_not(later, place);
  return unplaced != later.end() ? *unplaced : nullptr;
}

// What place_all would return, where that is plain without lifting the node's pods. Most nodes of a full cluster end
// here.
const Pod* Relocator::too_large_for_others(const Pod& first, NodeId home, const BuildPlacing* placing) {
  if (placing != nullptr && placing->may_stay_unplaced) return nullptr;
  auto at = room_.find(first.spec->request, 0);
  if (at && destinations_[*at] == home) at = room_.find(first.spec->request, *at + 1);
  if (at) return nullptr;
  const Pod* pod = placing != nullptr ? placing->unpinned(first) : &first;
  return depends_on_others(*pod) ? nullptr : pod;
}

const Pod* Relocator::evacuate(NodeId node, std::vector<const Pod*> pods, const BuildPlacing* placing) {
  std::ranges::copy(moved_pods(node), std::back_inserter(pods));
  prefetch_pods(pods);
  prefetch_requests(pods);
  auto sized = sized_on(ledger_.node(node), pods);
  if (!sized.empty()) {
    const Pod& largest = *std::min_element(sized.begin(), sized.end())->pod;
    if (const Pod* too_large = too_large_for_others(largest, node, placing)) return too_large;
  }
  prefetch_specs(pods);
  prefetch_traits(pods);
  if (ledger_.reads_labels()) prefetch_labels(pods);
  if (!hints_.empty()) prefetch_names(pods);
  std::sort(sized.begin(), sized.end());
  std::ranges::transform(sized, pods.begin(), &SizedPod::pod);
  for (const Pod* pod : pods) skip_ruled_out(*pod);
  ledger_.commit();
  const Ledger::Mark before = ledger_.mark();
  touched_ = {node};
  ledger_.remove_node(node);
  refresh(node);

  const Pod* unplaced = place_all(pods, placing);
  if (unplaced == nullptr) unplaced = dependents_.stranded_by(pods);
  if (unplaced == nullptr) return nullptr;

  ledger_.rollback(before);
  for (const NodeId each : touched_) refresh(each);
  return unplaced;
}

std::span<const Pod* const> Relocator::moved_pods(NodeId node) const {
  const auto pods = ledger_.pods_placed_on(node);
  const Symbol& name = ledger_.node(node).name;
  const auto last_own = std::find_if(pods.rbegin(), pods.rend(), [&](const Pod* pod) { return pod->node == name; });
  return pods.last(last_own - pods.rbegin());
}

Hints Relocator::conclude(const std::function<void(const Pod&, NodeId)>& visit) const {
  std::vector<std::pair<std::size_t, const Symbol*>> places;
  for (NodeId node = 0; node < ledger_.size(); ++node) {
    if (!takes_moved_pods_[node]) continue;
    prefetch_pods(ledger_.pods_placed_on(node));
    const auto pods = moved_pods(node);
    prefetch_names(pods);
    for (const Pod* moved : pods) {
      if (moved->node.empty() || !takes_hints(*moved)) continue;
      visit(*moved, node);
      places.emplace_back(hint_key(*moved), &ledger_.node(node).name);
    }
  }
  // A loop this short lets the processor wait for several entries at once.
  Hints hints(places.size());
  for (const auto& [key, name] : places) hints.emplace(key, *name);
  return hints;
}

}  // namespace stepdown
