#include "core/fit/ledger.hpp"

#include <algorithm>
#include <stdexcept>
#include <tuple>

#include "core/fit/books.hpp"

namespace stepdown {
namespace {

using Kind = Books::Change::Kind;

// These five change the books and write nothing in the journal, so they both do and undo.

void set_present(Books& books, NodeId node, bool present) {
  books.slots[node].present = present;
  books.census.set_present(node, present);
}

NodeId append_node(Books& books, NodePtr node, const Symbol& modelled_on) {
  const auto id = static_cast<NodeId>(books.slots.size());
  books.ids.emplace(identity(node->name), id);
  books.slots.push_back({.present = false, .free = node->allocatable, .csi = books.storage.csi_node(modelled_on)});
  books.slots.back().node = std::move(node);
  books.census.node_appended();
  set_present(books, id, true);
  return id;
}

void drop_last_node(Books& books) {
  const auto id = static_cast<NodeId>(books.slots.size() - 1);
  set_present(books, id, false);
  books.census.node_dropped();
  books.static_filters.forget(id);
  const auto named = books.ids.find(identity(books.slots.back().node->name));
  if (named->second == id) books.ids.erase(named);
  books.slots.pop_back();
}

void occupy(Books& books, NodeId node, SeatId seat, std::size_t position) {
  Slot& slot = books.slots[node];
  const Pod& pod = books.census.set_taken(seat, true);
  slot.pods.insert(slot.pods.begin() + static_cast<std::ptrdiff_t>(position), &pod);
  slot.seats.insert(slot.seats.begin() + static_cast<std::ptrdiff_t>(position), seat);
  slot.free -= pod.spec->request;
  books.storage.count_user(pod, 1);
}

void vacate(Books& books, NodeId node, std::size_t position) {
  Slot& slot = books.slots[node];
  const Pod& pod = books.census.set_taken(slot.seats[position], false);
  slot.pods.erase(slot.pods.begin() + static_cast<std::ptrdiff_t>(position));
  slot.seats.erase(slot.seats.begin() + static_cast<std::ptrdiff_t>(position));
  slot.free += pod.spec->request;
  books.storage.count_user(pod, -1);
}

void seat_last(Books& books, const Pod& pod, NodeId node) {
  books.lowest_priority = std::min(books.lowest_priority, pod.spec->priority);
  occupy(books, node, books.census.add_seat(pod, node), books.slots[node].pods.size());
}

void sort_by_name(Slot& slot) {
  struct Entry {
    const Pod* pod;
    SeatId seat;
  };
  std::vector<Entry> entries;
  entries.reserve(slot.pods.size());
  for (std::size_t at = 0; at < slot.pods.size(); ++at) {
    __builtin_prefetch(slot.pods[at]);
    entries.push_back({slot.pods[at], slot.seats[at]});
  }
  for (const Pod* pod : slot.pods) __builtin_prefetch(pod->name.data());
  const auto name_of = [](const Entry& entry) { return std::tie(entry.pod->ns, entry.pod->name); };
  if (std::ranges::is_sorted(entries, {}, name_of)) return;
  std::ranges::sort(entries, {}, name_of);
  std::ranges::transform(entries, slot.pods.begin(), &Entry::pod);
  std::ranges::transform(entries, slot.seats.begin(), &Entry::seat);
}

void lift_at(Books& books, NodeId node, std::size_t position) {
  books.journal.push_back(
      {Kind::PodLifted, node, books.slots[node].seats[position], static_cast<std::uint32_t>(position)});
  vacate(books, node, position);
}

}  // namespace

Ledger::Ledger(const Objects& objects) : books_(std::make_unique<Books>(objects)) {
  All<Node> nodes = objects.nodes;
  std::ranges::sort(nodes, {}, &Node::name);
  books_->slots.reserve(nodes.size());
  for (const NodePtr& each : nodes) append_node(*books_, each, each->name);

  // In the order given, in which the pods lie in memory and replicas are neighbours. The census keeps to it as well.
  for (const PodPtr& pod : objects.pods) {
    if (const auto home = find(pod->node); home && !pod->finished()) seat_last(*books_, *pod, *home);
  }
  for (Slot& slot : books_->slots) sort_by_name(slot);
}

Ledger::Ledger(Ledger&&) noexcept = default;
Ledger& Ledger::operator=(Ledger&&) noexcept = default;
Ledger::~Ledger() = default;

std::size_t Ledger::size() const { return books_->slots.size(); }
const Node& Ledger::node(NodeId node) const { return *books_->slots[node].node; }
bool Ledger::present(NodeId node) const { return books_->slots[node].present; }
std::span<const Pod* const> Ledger::pods_on(NodeId node) const { return books_->slots[node].pods; }
const Resources& Ledger::free(NodeId node) const { return books_->slots[node].free; }
std::int32_t Ledger::lowest_priority() const { return books_->lowest_priority; }

std::optional<NodeId> Ledger::find(const Symbol& name) const {
  const NodeId* id = name.empty() ? nullptr : find_in(books_->ids, identity(name));
  return id != nullptr ? std::optional{*id} : std::nullopt;
}

NodeId Ledger::add_node(NodePtr node, const Symbol& modelled_on) {
  const NodeId id = append_node(*books_, std::move(node), modelled_on);
  books_->journal.push_back({Kind::NodeAdded, id});
  return id;
}

void Ledger::remove_node(NodeId node) {
  if (!present(node)) return;
  while (!pods_on(node).empty()) lift_at(*books_, node, pods_on(node).size() - 1);
  set_present(*books_, node, false);
  books_->journal.push_back({Kind::NodeRemoved, node});
}

void Ledger::place(const Pod& pod, NodeId node) {
  if (!present(node)) throw std::logic_error(fmt::format("{} was placed on a removed node", pod.key()));
  seat_last(*books_, pod, node);
  books_->journal.push_back({Kind::PodPlaced, node});
}

void Ledger::lift(const Pod& pod, NodeId node) {
  const auto pods = pods_on(node);
  const auto found = std::ranges::find(pods, &pod);
  if (found == pods.end())
    throw std::logic_error(fmt::format("{} was lifted from a node that it is not on", pod.key()));
  lift_at(*books_, node, found - pods.begin());
}

Ledger::Mark Ledger::mark() const { return Mark{books_->journal.size()}; }

void Ledger::rollback(Mark mark) {
  Books& books = *books_;
  for (; Mark{books.journal.size()} > mark; books.journal.pop_back()) {
    const Books::Change& change = books.journal.back();
    switch (change.kind) {
      case Kind::NodeAdded: drop_last_node(books); break;
      case Kind::NodeRemoved: set_present(books, change.node, true); break;
      case Kind::PodLifted: occupy(books, change.node, change.seat, change.position); break;
      case Kind::PodPlaced:
        vacate(books, change.node, pods_on(change.node).size() - 1);
        books.census.drop_last_seat();
        break;
    }
  }
}

Fitter Ledger::fitter(const Pod& pod) { return {*books_, pod}; }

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
    if (is_victim(pods_on(node)[position])) lift_at(*books_, node, position);
  }
  const bool fits = fitter(pod).fits(node);
  rollback(before);
  return fits;
}

}  // namespace stepdown
