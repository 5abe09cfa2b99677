#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "simulation/kubernetes.hpp"

namespace stepdown::simulation {

// Neither counts an instance that is being deleted.
[[nodiscard]] int live_instances(const NodeGroup& group);
[[nodiscard]] Instance* find_live(NodeGroup& group, const std::string& id);

// Node groups that do as they are told. Like a provider, it carries out a group's deletes one after another.
// The tests override its virtual functions, to add faults and audits.
class Cloud {
 public:
  using Reply = std::function<void(const Outcome&)>;

  Cloud(World& world, Kubernetes& kubernetes) : world_(world), kubernetes_(kubernetes) {}
  Cloud(const Cloud&) = delete;
  virtual ~Cloud() = default;

  // Makes each group, at its minimum.
  virtual void start();
  virtual void execute(const CloudCommand& command, const Reply& reply);
  // It lags, and still calls itself current; only in an outage does its date show its age. `now` is the reader's time.
  [[nodiscard]] std::shared_ptr<const CloudView> view(Duration max_lag, Time now);

  [[nodiscard]] const std::vector<NodeGroup>& groups() const { return groups_; }
  [[nodiscard]] const GroupSpec& spec_of(const Symbol& group) const;
  // Adds to the result what the machines have cost since it was last called.
  void bill();

 protected:
  using Work = std::function<Outcome()>;

  [[nodiscard]] virtual NodeGroup make_group(const GroupSpec& spec) const;
  virtual void answer(const CloudCommand& command, Duration delay, const Work& work, const Reply& reply);
  virtual Outcome resize(const Resize& command);
  virtual Outcome delete_instance(const DeleteInstance& command, Time ordered);
  // Adds machines until the group has as many as its target.
  virtual void fill(const Symbol& id);
  virtual Instance& launch(NodeGroup& group, Duration boot_time);
  virtual void register_node(const Symbol& group, const Instance& instance);
  [[nodiscard]] virtual CloudView current_view() const;
  [[nodiscard]] virtual Time last_read() const { return world_.clock.now(); }

  [[nodiscard]] bool is_outdated(const Resize& command);
  Instance& add_machine(NodeGroup& group, Duration max_lateness);
  void join(const std::string& instance, Node node);
  void publish() { views_.push_back(current_view()); }
  NodeGroup& group_named(const Symbol& id);

  std::map<std::string, Symbol> node_of_;  // by instance: the truth, whatever the provider IDs say

 private:
  Outcome carry_out(const CloudCommand& command, Time ordered);
  void boot(const Symbol& group, const std::string& id);

  World& world_;
  Kubernetes& kubernetes_;
  std::vector<NodeGroup> groups_;
  std::map<Symbol, Time> busy_until_;  // by group, with deletes
  std::deque<CloudView> views_;        // the last one seen, and those since
  Time billed_ = world_.scenario.start;
};

}  // namespace stepdown::simulation
