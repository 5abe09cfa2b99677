#pragma once

#include <deque>

#include "simulation/replica.hpp"

namespace stepdown::simulation {

// The controller's Deployment and its Lease.
class Controllers {
 public:
  Controllers(World& world, Kubernetes& kubernetes, Cloud& cloud);

 protected:
  [[nodiscard]] Replica& any_replica() { return replicas_[world_.chance.below(replicas_.size())]; }
  void elect_after(Duration delay);

  std::deque<Replica> replicas_;

 private:
  World& world_;
};

}  // namespace stepdown::simulation
