#pragma once

#include "simulation/controllers.hpp"
#include "tests/simulation/faulty_kubernetes.hpp"

namespace stepdown::simulation {

// What befalls the controller: crashes, rollouts, failovers, pauses and steps of its clock.
class FaultyControllers : public Controllers {
 public:
  FaultyControllers(TestWorld& world, FaultyKubernetes& kubernetes, Cloud& cloud);

 private:
  // Does nothing once the faults have stopped.
  void now_and_then(Duration Faults::* mean_gap, void (FaultyControllers::*fault)());
  void crash();
  void scale_to_zero();
  void roll_out();
  void lose_lease();
  void pause();
  void retire_a_node();
  void step_clock();

  void restart_later(Replica& replica);

  TestWorld& world_;
  FaultyKubernetes& kubernetes_;
};

}  // namespace stepdown::simulation
