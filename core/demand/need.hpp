#pragma once

// Everything that wants room on a node is a Need, and scale-up answers each one.

#include <cstdint>
#include <vector>

#include "core/model/objects.hpp"

namespace stepdown {

enum class Origin : std::uint8_t {
  Pending,    // a pod that waits for the scheduler
  Held,       // a run that waits to start: its anchor, with its booking added to its request
  Displaced,  // a pod that its workload will make again once its node is drained
  NextBuild,  // the next build like one on a node that is leaving
  Headroom,   // room that is kept free for builds to come
};

// Whether a real pod waits for this room now, so that events and reports can name it.
[[nodiscard]] inline bool is_waiting_pod(Origin origin) { return origin == Origin::Pending || origin == Origin::Held; }

// Whether the room is found ahead of time, for work that still has a node. Any other pod is welcome to take it.
[[nodiscard]] inline bool is_ahead_of_time(Origin origin) {
  return origin == Origin::Displaced || origin == Origin::NextBuild;
}

struct Need {
  const Pod* pod = nullptr;  // real, or from hypothetical_pods.hpp
  Origin origin = Origin::Pending;
};

using Needs = std::vector<Need>;

// Takes a range of plain or shared pointers.
template <class Pods>
void add_needs(Needs& needs, const Pods& pods, Origin origin) {
  for (const auto& pod : pods) needs.push_back({&*pod, origin});
}

// The pods that the scheduler may place. One below the priority cutoff is expendable, and so needs nothing of us.
[[nodiscard]] Needs pending_needs(const All<Pod>& pods, std::int32_t expendable_cutoff);

}  // namespace stepdown
