#pragma once

// What planning for runs remembers from one pass to the next. All of it may be lost safely.

#include <optional>
#include <unordered_map>
#include <vector>

#include "core/model/node.hpp"
#include "core/model/pod.hpp"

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

struct RunsMemory {
  std::vector<Node> shapes;  // as of the last pass
  std::unordered_map<Shared<NodeRules>, RoomShortage> shortages;
  bool has_seen_runs = false;

  std::optional<Time> offered;  // when the offer was last renewed
  std::optional<Time> closed;   // since when booking has been off or paused
  bool withdrawn = false;
  FailureStreak advertising;
  FailureStreak offering;
};

}  // namespace stepdown
