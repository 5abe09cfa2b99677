#pragma once

// Node groups that do as they are told, bounds or no bounds, when they are not failing.

#include <deque>

#include "tests/simulation/kubernetes.hpp"

namespace stepdown::simulation {

class Cloud {
 public:
  // Each group starts at its minimum.
  Cloud(World& world, Kubernetes& kubernetes);

  void execute(const CloudCommand& command, const std::function<void(const Outcome&)>& reply);
  // It calls itself current, and is not.
  [[nodiscard]] std::shared_ptr<const CloudView> view(Duration most_lag);

  [[nodiscard]] const std::vector<NodeGroup>& groups() const { return groups_; }
  // Adds to the tally what the machines have cost since it was last called.
  void bill();

 private:
  Outcome resize(const Resize& command);
  Outcome delete_instance(const DeleteInstance& command);
  void fill(const Symbol& group);
  void launch(NodeGroup& group, Duration boot_time);
  void boot(const Symbol& group, const std::string& id);
  void publish();
  NodeGroup& group_named(const Symbol& id);

  World& world_;
  Kubernetes& kubernetes_;
  std::vector<NodeGroup> groups_;
  std::deque<CloudView> views_;  // the last one seen, and those since
  Time billed_ = kNow;
};

}  // namespace stepdown::simulation
