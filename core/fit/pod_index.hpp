#pragma once

#include <list>
#include <span>
#include <vector>

#include "core/fit/identity.hpp"
#include "core/fit/node_id.hpp"
#include "core/fit/pod_query.hpp"
#include "core/fit/slot.hpp"

namespace stepdown {

struct Seat {
  const Pod* pod = nullptr;
  NodeId node = 0;
  bool taken = false;  // a pod that is lifted leaves its seat, so that undoing it moves nothing
};

// Finds the pods that a query may match. A label is indexed in a namespace when a query first needs it there, so a
// cluster pays only for the labels that its pods select on.
class PodIndex {
 public:
  void reserve(std::size_t seats) { seats_.reserve(seats); }
  // The seat is not taken yet.
  SeatId add(const Pod& pod, NodeId node);
  void drop_last();

  [[nodiscard]] Seat& operator[](SeatId seat) { return seats_[seat]; }
  // Every seat whose pod matches, among others, once each.
  [[nodiscard]] std::vector<SeatId> candidates(const PodQuery& query);

 private:
  using Seats = std::vector<SeatId>;
  using ByValue = ByIdentity<Seats>;
  // The seats of one namespace, or of all.
  struct Shelf {
    Seats seats;
    std::list<std::pair<Symbol, ByValue>> by_label;

    [[nodiscard]] ByValue& indexed_by(const Symbol& label, std::span<const Seat> all);
  };

  // Calls `visit` with each list that the pod's seats belong in.
  template <class Visit>
  void for_each_list(const Pod& pod, const Visit& visit);
  void shelve(SeatId seat);

  std::vector<Seat> seats_;
  ByIdentity<Shelf> shelves_;  // empty until the first query
};

}  // namespace stepdown
