#pragma once

// Those who make pods: a CI engine, and ReplicaSets.

#include "simulation/kubernetes.hpp"

namespace stepdown::simulation {

class Users {
 public:
  Users(World& world, Kubernetes& kubernetes);

 private:
  void start_replica(const Symbol& service);
  void start_pipeline(const Arrival& arrival);
  void start_task(const Arrival& arrival, std::size_t index, const std::string& assistant);
  [[nodiscard]] std::string new_name(std::string_view kind);

  World& world_;
  Kubernetes& kubernetes_;
  int made_ = 0;
};

}  // namespace stepdown::simulation
