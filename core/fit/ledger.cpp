#include "core/fit/ledger.hpp"

#include <algorithm>
#include <stdexcept>
#include <tuple>

#include <boost/endian/conversion.hpp>

#include "core/fit/ledger_state.hpp"
#include "core/fit/prefetch.hpp"
#include "core/model/sort.hpp"

namespace stepdown {
namespace {

using ChangeKind = LedgerState::Change::Kind;

// These change the state and write nothing in the journal, so they both do and undo.

void set_present(LedgerState& state, NodeId node, bool present) {
  state.node_infos[node].present = present;
  state.topology_counts.set_present(node, present);
}

NodeId append_node(LedgerState& state, NodePtr node, const Symbol& modelled_on) {
  const auto id = static_cast<NodeId>(state.node_infos.size());
  state.ids.emplace(identity(node->name), id);
  state.node_infos.push_back({.present = false, .free = node->allocatable, .csi = state.storage.csi_node(modelled_on)});
  state.node_infos.back().node = std::move(node);
  state.topology_counts.node_appended();
  set_present(state, id, true);
  return id;
}

void drop_last_node(LedgerState& state) {
  const auto id = static_cast<NodeId>(state.node_infos.size() - 1);
  set_present(state, id, false);
  state.topology_counts.node_dropped();
  state.static_filters.forget(id);
  const auto named = state.ids.find(identity(state.node_infos.back().node->name));
  if (named->second == id) state.ids.erase(named);
  state.node_infos.pop_back();
}

// Everything but the node's lists.
void account_for(LedgerState& state, PlacedPodId id, const PlacedPod& placed, const Resources& request, bool present) {
  NodeInfo& info = state.node_infos[placed.node];
  present ? info.free -= request : info.free += request;
  if (id < state.pods_at_start) present ? ++info.pods_at_start : --info.pods_at_start;
  state.topology_counts.set_pod_present(id, placed, present);
  state.storage.count_user(*placed.pod, present ? 1 : -1);
}

// A pod gets to another node only by being made again.
const Resources& request_on(LedgerState& state, const Pod& pod, const NodeInfo& info) {
  return pod.node.empty() || pod.node == info.node->name ? pod.spec->request : state.replacements.request_of(pod);
}

void occupy(LedgerState& state, NodeId node, const Pod* pod, PlacedPodId placed, std::size_t position) {
  NodeInfo& info = state.node_infos[node];
  info.pods.insert(info.pods.begin() + static_cast<std::ptrdiff_t>(position), pod);
  info.placed_ids.insert(info.placed_ids.begin() + static_cast<std::ptrdiff_t>(position), placed);
  account_for(state, placed, {pod, node}, request_on(state, *pod, info), true);
}

void vacate(LedgerState& state, NodeId node, std::size_t position) {
  NodeInfo& info = state.node_infos[node];
  const Pod* pod = info.pods[position];
  account_for(state, info.placed_ids[position], {pod, node}, request_on(state, *pod, info), false);
  info.pods.erase(info.pods.begin() + static_cast<std::ptrdiff_t>(position));
  info.placed_ids.erase(info.placed_ids.begin() + static_cast<std::ptrdiff_t>(position));
}

PlacedPodId add_placed_pod(LedgerState& state, const Pod& pod, NodeId node) {
  state.lowest_priority = std::min(state.lowest_priority, pod.spec->priority);
  return state.topology_counts.add_placed_pod(pod, node);
}

// Once they have been counted, so that each node's lists are allocated once.
void list_pods_at_start(LedgerState& state) {
  struct Ends {
    const Pod** pod;
    PlacedPodId* placed;
  };
  std::vector<Ends> ends;
  for (NodeInfo& info : state.node_infos) {
    info.pods.resize(info.pods_at_start);
    info.placed_ids.resize(info.pods_at_start);
    ends.push_back({info.pods.data(), info.placed_ids.data()});
  }
  for (PlacedPodId id = 0; id < state.pods_at_start; ++id) {
    const PlacedPod& placed = state.topology_counts.placed_pod(id);
    *ends[placed.node].pod++ = placed.pod;
    *ends[placed.node].placed++ = id;
  }
}

// Compares in one instruction. Texts that differ in these bytes sort as these numbers do.
std::uint64_t first_bytes_of(const std::string& text) {
  std::uint64_t bytes = 0;
  text.copy(reinterpret_cast<char*>(&bytes), sizeof bytes);
  return boost::endian::big_to_native(bytes);
}

void sort_by_name(NodeInfo& info) {
  struct Entry {
    std::uint64_t ns_prefix;
    const Pod* pod;
    PlacedPodId placed;
  };
  const auto pods = std::span{info.pods}.first(info.pods_at_start);
  absl::InlinedVector<Entry, 128> entries;
  prefetch_names(pods);
  for (std::size_t at = 0; at < pods.size(); ++at)
    entries.push_back({first_bytes_of(pods[at]->ns.str()), pods[at], info.placed_ids[at]});
  std::sort(entries.begin(), entries.end(), [](const Entry& a, const Entry& b) {
    if (a.ns_prefix != b.ns_prefix) return a.ns_prefix < b.ns_prefix;
    return std::tie(a.pod->ns, a.pod->name) < std::tie(b.pod->ns, b.pod->name);
  });
  std::ranges::transform(entries, info.pods.begin(), &Entry::pod);
  std::ranges::transform(entries, info.placed_ids.begin(), &Entry::placed);
}

void write_in_journal(LedgerState& state, const LedgerState::Change& change) {
  if (state.has_marks) state.journal.push_back(change);
}

void lift_at(LedgerState& state, NodeId node, std::size_t position) {
  const NodeInfo& info = state.node_infos[node];
  write_in_journal(state, {ChangeKind::PodLifted, node, info.pods[position], info.placed_ids[position],
                           static_cast<std::uint32_t>(position)});
  vacate(state, node, position);
}

}  // namespace

Ledger::Ledger(const Objects& objects) : state_(std::make_unique<LedgerState>(objects)) {
  All<Node> nodes = objects.nodes;
  sort_by(nodes, [](const NodePtr& node) { return std::string_view{node->name.str()}; });
  state_->node_infos.reserve(nodes.size());
  state_->ids.reserve(nodes.size());
  for (NodePtr& each : nodes) {
    const Symbol& name = each->name;
    append_node(*state_, std::move(each), name);
  }

  // In the order given, in which the pods lie in memory and replicas are neighbours. The counts keep to it as well.
  for (const PodPtr& pod : objects.pods) {
    const auto home = find(pod->node);
    if (!home || pod->finished()) continue;
    ++state_->pods_at_start;
    account_for(*state_, add_placed_pod(*state_, *pod, *home), {pod.get(), *home}, pod->spec->request, true);
  }
  list_pods_at_start(*state_);
}

Ledger::Ledger(Ledger&&) noexcept = default;
Ledger& Ledger::operator=(Ledger&&) noexcept = default;
Ledger::~Ledger() = default;

std::size_t Ledger::size() const { return state_->node_infos.size(); }
const Node& Ledger::node(NodeId node) const { return *state_->node_infos[node].node; }
bool Ledger::present(NodeId node) const { return state_->node_infos[node].present; }
const Resources& Ledger::free(NodeId node) const { return state_->node_infos[node].free; }
std::int32_t Ledger::lowest_priority() const { return state_->lowest_priority; }

std::span<const Pod* const> Ledger::pods_on(NodeId node) const {
  NodeInfo& info = state_->node_infos[node];
  if (!std::exchange(info.in_name_order, true)) sort_by_name(info);
  return info.pods;
}

std::span<const Pod* const> Ledger::unsorted_pods_on(NodeId node) const { return state_->node_infos[node].pods; }

std::span<const Pod* const> Ledger::pods_placed_on(NodeId node) const {
  return unsorted_pods_on(node).subspan(state_->node_infos[node].pods_at_start);
}

Resources Ledger::replacement_request(const Pod& pod) const { return state_->replacements.request_of(pod); }
bool Ledger::reads_labels() const { return state_->topology_counts.has_counts(); }
const Storage& Ledger::storage() const { return state_->storage; }

const DomainCounts* Ledger::anti_affinity_counts(const Pod& pod) {
  const std::vector<PodAffinityTerm>& terms = pod.spec->anti_affinity;
  const auto term = std::ranges::find(terms, kHostnameLabel, &PodAffinityTerm::topology_key);
  if (term == terms.end()) return nullptr;
  const PeerCounts& counts = state_->topology_counts.counts_for(pod);
  return counts.fault ? nullptr : counts.anti_affinity[term - terms.begin()];
}

std::optional<NodeId> Ledger::find(const Symbol& name) const {
  const NodeId* id = name.empty() ? nullptr : find_in(state_->ids, identity(name));
  return id != nullptr ? std::optional{*id} : std::nullopt;
}

NodeId Ledger::add_node(NodePtr node, const Symbol& modelled_on) {
  const NodeId id = append_node(*state_, std::move(node), modelled_on);
  state_->node_infos[id].hypothetical = true;
  write_in_journal(*state_, {ChangeKind::NodeAdded, id});
  return id;
}

void Ledger::set_group(NodeId node, const Symbol& group) { state_->node_infos[node].group = group; }

void Ledger::remove_node(NodeId node) {
  if (!present(node)) return;
  for (std::size_t position = pods_on(node).size(); position-- > 0;) lift_at(*state_, node, position);
  set_present(*state_, node, false);
  write_in_journal(*state_, {ChangeKind::NodeRemoved, node});
}

void Ledger::place(const Pod& pod, NodeId node) {
  if (!present(node)) throw std::logic_error(fmt::format("{} was placed on a removed node", pod.key()));
  occupy(*state_, node, &pod, add_placed_pod(*state_, pod, node), unsorted_pods_on(node).size());
  write_in_journal(*state_, {ChangeKind::PodPlaced, node});
}

void Ledger::lift(const Pod& pod, NodeId node) {
  const auto pods = pods_on(node);
  const auto found = std::ranges::find(pods, &pod);
  if (found == pods.end())
    throw std::logic_error(fmt::format("{} was lifted from a node that it is not on", pod.key()));
  lift_at(*state_, node, found - pods.begin());
}

Ledger::Mark Ledger::mark() {
  state_->has_marks = true;
  return Mark{state_->journal.size()};
}

void Ledger::rollback(Mark mark) {
  LedgerState& state = *state_;
  for (; Mark{state.journal.size()} > mark; state.journal.pop_back()) {
    const LedgerState::Change& change = state.journal.back();
    switch (change.kind) {
      case ChangeKind::NodeAdded: drop_last_node(state); break;
      case ChangeKind::NodeRemoved: set_present(state, change.node, true); break;
      case ChangeKind::PodLifted: occupy(state, change.node, change.pod, change.placed, change.position); break;
      case ChangeKind::PodPlaced:
        vacate(state, change.node, unsorted_pods_on(change.node).size() - 1);
        state.topology_counts.drop_last_placed_pod();
        break;
    }
  }
}

void Ledger::commit() {
  state_->journal.clear();
  state_->has_marks = false;
}

Fitter Ledger::fitter(const Pod& pod) { return {*state_, pod}; }

bool Ledger::fits_by_preempting(const Pod& pod, NodeId node) {
  const auto is_victim = [&](const Pod* other) { return other->spec->priority < pod.spec->priority; };
  if (pod.spec->never_preempts || std::ranges::none_of(pods_on(node), is_victim)) return false;
  Resources room = free(node);
  for (const Pod* other : pods_on(node)) {
    if (is_victim(other)) room += other->spec->request;
  }
  if (!fits_in(pod.spec->request, room)) return false;

  const Mark before = mark();
  for (std::size_t position = pods_on(node).size(); position-- > 0;) {
    if (is_victim(pods_on(node)[position])) lift_at(*state_, node, position);
  }
  const bool fits = fitter(pod).fits(node);
  rollback(before);
  return fits;
}

}  // namespace stepdown
