#pragma once

// The controller's loop and actuators, on the fake clock. Every decision is the product's own.

#include "tests/simulation/cloud.hpp"

namespace stepdown::simulation {

class Autoscaler {
 public:
  Autoscaler(World& world, Kubernetes& kubernetes, Cloud& cloud);

 private:
  using Work = std::function<void()>;

  void start();
  void crash();
  // A crash cancels the work.
  void later(Duration delay, Work work);

  void pass_after(Duration delay);
  void pass();
  void take_step(const std::shared_ptr<Removal>& removal, const RemovalStep& step);
  RemovalStep look(Removal& removal);
  Fault evict(const step::Evict& step);
  void retaint(const Symbol& node, const std::vector<TaintChange>& changes);
  Fault call_api(const Work& call);

  World& world_;
  Kubernetes& kubernetes_;
  Cloud& cloud_;
  const Policy& policy_;
  Memory memory_;
  std::vector<Work> answers_;  // taken in at the next pass
  std::optional<Time> next_pass_;
  int life_ = 0;
};

}  // namespace stepdown::simulation
