#include "core/fit/pod_index.hpp"

namespace stepdown {
namespace {

const Symbol kEveryNamespace;

}  // namespace

template <class Visit>
void PodIndex::for_each_list(const Pod& pod, const Visit& visit) {
  const auto visit_shelf = [&](Shelf& shelf) {
    visit(shelf.seats);
    for (auto& [label, by_value] : shelf.by_label) {
      if (const Symbol* value = pod.labels->find(label)) visit(by_value[identity(*value)]);
    }
  };
  visit_shelf(shelves_[identity(kEveryNamespace)]);
  if (pod.ns != kEveryNamespace) visit_shelf(shelves_[identity(pod.ns)]);
}

void PodIndex::shelve(SeatId seat) {
  for_each_list(*seats_[seat].pod, [&](Seats& list) { list.push_back(seat); });
}

SeatId PodIndex::add(const Pod& pod, NodeId node) {
  const auto seat = static_cast<SeatId>(seats_.size());
  seats_.push_back({&pod, node});
  if (!shelves_.empty()) shelve(seat);
  return seat;
}

void PodIndex::drop_last() {
  if (!shelves_.empty()) for_each_list(*seats_.back().pod, [](Seats& list) { list.pop_back(); });
  seats_.pop_back();
}

PodIndex::ByValue& PodIndex::Shelf::indexed_by(const Symbol& label, std::span<const Seat> all) {
  for (auto& [indexed, by_value] : by_label) {
    if (indexed == label) return by_value;
  }
  ByValue& by_value = by_label.emplace_back(label, ByValue{}).second;
  for (const SeatId seat : seats) {
    if (const Symbol* value = all[seat].pod->labels->find(label)) by_value[identity(*value)].push_back(seat);
  }
  return by_value;
}

std::vector<SeatId> PodIndex::candidates(const PodQuery& query) {
  if (shelves_.empty()) {
    for (SeatId seat = 0; seat < seats_.size(); ++seat) shelve(seat);
  }
  Seats found;
  for (const Symbol& ns : query.namespaces()) {
    Shelf* shelf = find_in(shelves_, identity(ns));
    if (shelf == nullptr) continue;
    // The rarest anchor: Tekton's selectors name a component that every run shares, and then the run.
    std::vector<std::span<const SeatId>> shortest{shelf->seats};
    std::size_t fewest = shelf->seats.size();
    for (const Requirement& anchor : query.anchors()) {
      ByValue& by_value = shelf->indexed_by(anchor.key, seats_);
      std::vector<std::span<const SeatId>> lists;
      std::size_t count = 0;
      for (const Symbol& value : anchor.values) {
        if (const Seats* list = find_in(by_value, identity(value))) count += lists.emplace_back(*list).size();
      }
      if (count < fewest) std::tie(shortest, fewest) = std::pair{std::move(lists), count};
    }
    for (const auto list : shortest) found.insert(found.end(), list.begin(), list.end());
  }
  return found;
}

}  // namespace stepdown
