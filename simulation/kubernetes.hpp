#pragma once

// The API server, the scheduler and the kubelets. It refuses only what they would, and notes what a removal costs.

#include <set>

#include "core/loop/writes.hpp"
#include "core/scaledown/steering.hpp"
#include "simulation/store.hpp"
#include "simulation/webhook.hpp"
#include "simulation/world.hpp"

namespace stepdown::simulation {

inline const Taint kNotReady{"node.kubernetes.io/not-ready", {}, Effect::NoSchedule};

// What a pod is for, as its owner knows it. The promises go by this, and not by what the controller makes of the pod.
enum class Purpose : std::uint8_t { Service, Task, Anchor };

// What a pod's owner knows and hears of it.
struct PodOwner {
  Purpose purpose = Purpose::Service;
  std::function<void()> started = [] {};
  std::function<void()> disrupted = [] {};  // evicted, or gone with its node
  std::string follows;                      // the pod whose node it must share
  Demand demand;                            // of an anchor's followers
};

class Kubernetes {
 public:
  explicit Kubernetes(World& world) : world_(world) {}

  void add_node(NodePtr node);
  // The machine has ended. `ordered` is when the controller asked for that, if it did.
  void remove_node(const Symbol& name, std::optional<Time> ordered);
  void lose_node(const Symbol& name, bool for_good);
  void edit_node(const Symbol& name, const std::function<void(Node&)>& change);

  // The controller's.
  void apply(const NodeEdit& edit);
  void apply(const ClusterWrite& write);

  void set_paused(bool paused);
  [[nodiscard]] std::optional<Time> paused_since() const { return paused_since_; }

  void create(PodPtr pod, PodOwner owner);
  // The pod's work is done, unless its node has died.
  void finish(const std::string& pod);
  // Whether its budget allowed it.
  bool evict(const std::string& pod, Duration grace);
  void add_service(const Symbol& name, const Service& service);

  [[nodiscard]] const Store<Node>& nodes() const { return nodes_; }
  [[nodiscard]] const Store<Pod>& pods() const { return pods_; }
  [[nodiscard]] All<Pod> pods_on(const Symbol& node) const;
  [[nodiscard]] All<Pod> pods_on_or_nominated_to(const Symbol& node) const;
  // On a node that is ready.
  [[nodiscard]] bool runs_a_task() const;
  [[nodiscard]] bool was_promised_room(const Pod& follower) const;
  [[nodiscard]] std::size_t unbooked_runs() const;
  [[nodiscard]] bool has_had_a_pod(const Symbol& node) const { return used_.contains(node); }
  // Each kind lags by its own amount.
  [[nodiscard]] Objects watched(Duration max_lag);

  std::function<void()> on_unschedulable = [] {};

 private:
  struct Record {
    PodOwner owner;
    Resources request;
    FillOrder preferred;
    Symbol chosen;  // its node, before the binding is stored
    Time chosen_at;
    bool has_booked_room = false;  // on a node that advertised no more than it has
  };

  [[nodiscard]] bool is_beyond_help(const Pod& pod, const Node& node, Time ordered) const;
  void wake_scheduler();
  void schedule();
  void bind(const std::string& pod, const Symbol& node);
  void disrupt(const std::string& pod);
  void erase(const std::string& pod);
  void update_budgets();

  World& world_;
  Webhook webhook_{world_};
  Store<Node> nodes_;
  Store<Pod> pods_;
  Store<DisruptionBudget> budgets_;
  Store<Namespace> namespaces_;
  Store<Profile> profiles_;
  std::optional<Time> paused_since_;
  All<Workload> workloads_;
  std::map<Symbol, Service> services_;
  std::map<std::string, Record> records_;  // by pod
  std::vector<std::string> queue_;
  std::set<Symbol> dead_;
  std::set<Symbol> used_;
  bool scheduler_woken_ = false;
};

}  // namespace stepdown::simulation
