#pragma once

// Those who make pods: a CI engine, and ReplicaSets.

#include "simulation/kubernetes.hpp"

namespace stepdown::simulation {

class Users {
 public:
  Users(World& world, Kubernetes& kubernetes);

  // Adds to the result how long each task that has no node has waited so far.
  void count_unfinished_waits();

 private:
  struct Run {
    const Arrival& arrival;
    std::string anchor;  // empty for a single build
    std::size_t tasks_left;
  };

  void start_replica(const Symbol& service, std::int32_t priority);
  void start_tenant(const Tenant& tenant);
  void start_run(const Arrival& arrival);
  void start_assistant(const std::shared_ptr<Run>& run);
  void start_runner(const std::shared_ptr<Run>& run);
  [[nodiscard]] PodManifest manifest_of_task(const Run& run, std::size_t index);
  void end_run(const Run& run);
  void start_tasks_after(const std::shared_ptr<Run>& run, std::optional<std::size_t> ended);
  void start_task(const std::shared_ptr<Run>& run, std::size_t index);
  void time_out(const std::string& task, const std::string& anchor, const std::function<void()>& end);
  [[nodiscard]] std::string new_name(std::string_view kind);

  World& world_;
  Kubernetes& kubernetes_;
  int made_ = 0;
};

}  // namespace stepdown::simulation
