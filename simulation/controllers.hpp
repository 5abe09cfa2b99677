#pragma once

#include <deque>
#include <optional>

#include "simulation/replica.hpp"

namespace stepdown::simulation {

// The controller's Deployment and its Lease, and what befalls them: crashes, rollouts, failovers, pauses, clock steps.
class Controllers {
 public:
  Controllers(World& world, Kubernetes& kubernetes, Cloud& cloud);

 private:
  // Does nothing once the faults have stopped.
  void now_and_then(Duration Faults::* mean_gap, void (Controllers::*fault)());
  void crash();
  void scale_to_zero();
  void roll_out();
  void lose_lease();
  void pause();
  void retire_a_node();
  void step_clock();

  [[nodiscard]] Replica& any_replica() { return replicas_[world_.chance.below(replicas_.size())]; }
  void restart_later(Replica& replica);
  void elect_after(Duration delay);

  World& world_;
  Kubernetes& kubernetes_;
  std::deque<Replica> replicas_;
};

}  // namespace stepdown::simulation
