#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "simulation/kubernetes.hpp"
#include "simulation/purchases.hpp"

namespace stepdown::simulation {

// Node groups that do as they are told, bounds or no bounds, when they are not failing. Like a provider, it carries out
// a group's deletes one after another.
class Cloud {
 public:
  // Each group starts at its minimum.
  Cloud(World& world, Kubernetes& kubernetes);

  void execute(const CloudCommand& command, const std::function<void(const Outcome&)>& reply);
  // It lags, and still calls itself current; only in an outage does its date show its age. `now` is the reader's time.
  [[nodiscard]] std::shared_ptr<const CloudView> view(Duration max_lag, Time now);

  [[nodiscard]] const std::vector<NodeGroup>& groups() const { return groups_; }
  [[nodiscard]] const GroupSpec& spec_of(const Symbol& group) const;
  [[nodiscard]] bool is_discovered(const Symbol& group) const;
  // Adds to the result what the machines have cost since it was last called.
  void bill();

 private:
  void note_order(const CloudCommand& command);
  Outcome carry_out(const CloudCommand& command, Time ordered);
  Outcome resize(const Resize& command);
  Outcome delete_instance(const DeleteInstance& command, Time ordered);
  void fill(const Symbol& group);
  Instance& launch(NodeGroup& group, Duration boot_time);
  void boot(const Symbol& group, const std::string& id);
  void start_late(Node& node, const GroupSpec& spec);
  void interrupt(const Symbol& group, const std::string& id, const Symbol& node);
  void replace(const Symbol& group, const std::string& id);
  void suffer_outages();
  void publish();
  NodeGroup& group_named(const Symbol& id);

  World& world_;
  Kubernetes& kubernetes_;
  PurchaseAudit purchases_{world_, kubernetes_};
  std::vector<NodeGroup> groups_;
  std::map<std::string, Symbol> node_of_;  // by instance: the truth, whatever the provider IDs say
  std::map<Symbol, Time> busy_until_;      // by group, with deletes
  std::deque<CloudView> views_;            // the last one seen, and those since
  std::optional<Time> unreadable_since_;
  Time billed_ = world_.scenario.start;
};

}  // namespace stepdown::simulation
