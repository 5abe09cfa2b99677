#pragma once

// What planning for runs remembers from one pass to the next. All of it may be lost safely.

#include <optional>
#include <unordered_map>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include "core/model/node.hpp"
#include "core/model/pod.hpp"
#include "core/runs/fill_order.hpp"

namespace stepdown {

// Anchors that booked nothing have overfilled nodes lately.
struct RoomShortage {
  PodPtr next_anchor;  // like the largest of them
  int runs = 0;        // that had no room
  Time until;
};

// Calls of one sort that keep failing, as they do without the right to make them, are tried only now and then.
struct FailureStreak {
  std::size_t failures = 0;
  Time last_failure;

  void record(bool succeeded, Time now) { *this = succeeded ? FailureStreak{} : FailureStreak{failures + 1, now}; }
  [[nodiscard]] bool persists() const { return failures >= 3; }
};

// A placed anchor that booked nothing, and a copy that has.
struct AssumedBooking {
  PodPtr real;
  PodPtr planned;
  Time used;
};

struct RunsMemory {
  std::vector<Node> shapes;  // as of the last pass
  std::unordered_map<Shared<NodeRules>, RoomShortage> shortages;
  bool has_seen_runs = false;
  boost::unordered_flat_map<const Pod*, AssumedBooking> assumed_bookings;

  std::optional<Time> offered;  // when the offer was last renewed
  FillOrder offered_order;
  std::optional<Time> closed;  // since when booking has been off or paused
  bool withdrawn = false;
  FailureStreak advertising;
  FailureStreak offering;
};

}  // namespace stepdown
