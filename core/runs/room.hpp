#pragma once

// The cluster as a pass plans on it: every node has its true room for runs, whether or not it advertises that yet, and
// every anchor has booked, whether or not the webhook saw it. Scale-up and scale-down then need no rules for runs.

#include <span>
#include <unordered_map>
#include <vector>

#include "core/profiles/live_runs.hpp"
#include "core/profiles/store.hpp"
#include "core/runs/memory.hpp"

namespace stepdown {

struct NodeRoom {
  Compute booked;    // by the requests of its anchors
  Compute for_runs;  // what its other pods leave
  Compute overrun;   // what its booked runs request beyond their bookings
  Compute unbooked;  // what its other runs need
  Compute recent;    // of that, by runs that are young enough to be a sign of shortage

  // What it should advertise. Never less than is booked, because a kubelet that restarts admits its pods afresh.
  [[nodiscard]] Compute to_advertise() const;
};

// A pending anchor that has booked.
struct WaitingAnchor {
  PodPtr planned;  // with less, if no node that can be had has the room that it booked
  Compute booked;
};

struct RunRoom {
  std::shared_ptr<const Objects> objects;  // null if there are no runs, and the real ones will do
  std::unordered_map<Symbol, NodeRoom> nodes;
  bool has_pending_anchors = false;
  std::vector<WaitingAnchor> waiting;  // oldest first
  // An anchor that books nothing fits anywhere, so room is kept open for the next. `objects` has these as pending pods
  // that buy no node, unless nodes have been overfilled lately. Then they are here instead, to buy nodes as pods do
  // that have been displaced.
  All<Pod> runs_to_come;
};

// `runs` are those of these objects.
[[nodiscard]] RunRoom assess_run_room(const Objects& objects, std::span<const LiveRun> runs,
                                      const ProfileStore& profiles, RunsMemory& memory, Duration scan_interval,
                                      Time now);

}  // namespace stepdown
