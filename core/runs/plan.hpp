#pragma once

#include <string>
#include <unordered_map>

#include "core/demand/need.hpp"
#include "core/runs/run.hpp"
#include "core/scaleup/wait_reason.hpp"

namespace stepdown {

// Why an anchor has no node yet.
struct HeldRun {
  WaitReason why;             // unless it has a Need, for which scale-up answers
  Time since;                 // not before any other gate of its anchor was lifted
  const Pod* need = nullptr;  // the pod of its Need, if it has one
};

// News of a run, for events and metrics. Each is told once.
struct RunNotice {
  enum class Kind : std::uint8_t {
    Booked,     // the message is the name of its basis
    BadDemand,  // an annotation that cannot be read, or a request that no node can hold
    LetGo,      // it starts without the room that it needs
    Missed,     // the scheduler put its anchor on another node than the one that we had closed for it
    RoomTaken,  // by this pod, which tolerates every taint
    Evicted,
  };

  Kind kind = Kind::Booked;
  PodRef pod;
  std::string message;
  std::string job;  // as job_in_words has it
};

// Points into the Objects.
struct RunsPlan {
  std::unordered_map<const Pod*, HeldRun> held;  // by anchor
  std::unordered_map<const Pod*, const Pod*>
      following;  // pending followers that wait for no room of their own, with their anchors
  std::unordered_map<const Pod*, Booking> bookings;  // of the anchors that have no node
  Needs needs;
  std::set<Symbol> closed_nodes;  // as they should be
  std::set<Symbol> accepting;     // as in OfferTerms
  bool has_runs = false;
  bool has_waiting_pods = false;  // whose fate any change of the cluster may decide

  std::vector<RunCall> calls;
  PlaceholdersSeen placeholders;
  PlaceholderOrders orders;  // for the Needs; the calls have its creations and deletions
  std::vector<RunNotice> notices;
  std::optional<Time> look_again;
  All<Pod> hypothetical;  // the Needs and the ledger point at these

  // Whether the pod's room is seen to here, so that it is no Need by itself.
  [[nodiscard]] bool answers_for(const Pod& pod) const { return held.contains(&pod) || following.contains(&pod); }

  // A placeholder that has outlived its Need goes before a node closes, or the neighbour would buy another for it.
  void add_calls(const PlaceholderOrders& some) {
    calls.insert(calls.begin(), some.deletions.begin(), some.deletions.end());
    calls.insert(calls.end(), some.creations.begin(), some.creations.end());
  }
  void look_again_at(Time time) { look_again = std::min(time, look_again.value_or(Time::max())); }

  void tell(const Run& run, RunNotice::Kind kind, std::string message) {
    auto told = run.memory->told[static_cast<std::size_t>(kind)];
    if (!told) notices.push_back({kind, PodRef::of(*run.anchor), std::move(message), job_in_words(*run.anchor)});
    told = true;
  }
};

}  // namespace stepdown
