#pragma once

// The API server, the scheduler and the kubelets. It refuses only what they would, and notes what a removal costs.

#include <set>

#include "core/scaledown/steering.hpp"
#include "tests/simulation/store.hpp"
#include "tests/simulation/world.hpp"

namespace stepdown::simulation {

// What a pod's owner hears of it.
struct Tenant {
  std::function<void()> started = [] {};
  std::function<void()> disrupted = [] {};  // evicted, or gone with its node
  std::string follows;                      // the pod whose node it must share
};

class Kubernetes {
 public:
  explicit Kubernetes(World& world) : world_(world) {}

  void add_node(NodePtr node);
  // The machine was told to end at `ordered`, and now has.
  void remove_node(const Symbol& name, Time ordered);
  void lose_node(const Symbol& name, bool for_good);
  void edit_node(const Symbol& name, const std::function<void(Node&)>& change);

  void create(const PodPtr& pod, Tenant tenant);
  // The pod's work is done, unless its node has died.
  void finish(const std::string& pod);
  // Whether its budget allowed it.
  bool evict(const std::string& pod, Duration grace);
  void add_service(const Symbol& name, const Service& service);

  [[nodiscard]] const Store<Node>& nodes() const { return nodes_; }
  [[nodiscard]] const Store<Pod>& pods() const { return pods_; }
  [[nodiscard]] All<Pod> pods_on(const Symbol& node) const;
  // Each kind lags by its own amount.
  [[nodiscard]] Objects watched(Duration most_lag);

  std::function<void()> on_unschedulable = [] {};

 private:
  struct Record {
    Tenant tenant;
    Symbol chosen;  // its node, before the binding is stored
    Time bound;
  };

  void wake_scheduler();
  void schedule();
  void bind(const std::string& pod, const Symbol& node);
  void disrupt(const std::string& pod);
  void erase(const std::string& pod);
  void update_budgets();

  World& world_;
  Store<Node> nodes_;
  Store<Pod> pods_;
  Store<DisruptionBudget> budgets_;
  All<Workload> workloads_;
  std::map<Symbol, Service> services_;
  std::map<std::string, Record> records_;  // by pod
  std::vector<std::string> queue_;
  std::set<Symbol> dead_;
  bool scheduler_woken_ = false;
};

}  // namespace stepdown::simulation
