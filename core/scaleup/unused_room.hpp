#pragma once

// Another scheduler may leave a pod pending though it has room: the scheduler's name is misspelt, or the pod's queue is
// full. No node can help such a pod, so it neither keeps one nor buys another.

#include <unordered_map>

#include "core/cluster/policy.hpp"
#include "core/fit/ledger.hpp"
#include "core/scaleup/plan.hpp"

namespace stepdown {

class UnusedRoom {
 public:
  // Whether the pod has lately left its room unused, and so is no Need for now.
  [[nodiscard]] bool is_passed_over(const Pod& pod, Time now) const;

  // After scale-up: takes out of the ledger the pods that have been pending for long, and have room.
  void take_back(const ScaleUpPlan& plan, Ledger& ledger, const ClusterPolicy& policy, Duration scan_interval,
                 Time now);

 private:
  struct Pause {
    Time until;
    Duration length{};
  };

  std::unordered_map<ImmutableString, Time> had_room_since_;  // these two by uid
  std::unordered_map<ImmutableString, Pause> pauses_;
};

}  // namespace stepdown
