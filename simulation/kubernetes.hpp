#pragma once

// The API server, the scheduler and the kubelets. It refuses only what they would.
// The tests override its virtual functions, to add faults and audits.

#include <set>

#include "core/loop/messages.hpp"
#include "core/loop/writes.hpp"
#include "core/scaledown/steering.hpp"
#include "simulation/pod_record.hpp"
#include "simulation/store.hpp"
#include "simulation/webhook.hpp"
#include "simulation/world.hpp"

namespace stepdown::simulation {

// A slower binding is announced by a nomination, as since Kubernetes 1.35.
inline constexpr Duration kMaxSilentBinding = 4s;

// Whether the edit sets the nominated node of this pod.
[[nodiscard]] bool nominates(const LetIn& edit, const Pod& pod);

class Kubernetes {
 public:
  explicit Kubernetes(World& world) : world_(world) {}
  Kubernetes(const Kubernetes&) = delete;
  virtual ~Kubernetes() = default;

  void add_node(NodePtr node);
  // The machine has ended. `ordered` is when the controller asked for that, if it did.
  virtual void remove_node(const Symbol& name, std::optional<Time> ordered);
  void edit_node(const Symbol& name, const std::function<void(Node&)>& change);

  // The controller's calls. `serve` carries one out, and returns the fault that its caller sees.
  virtual Fault serve(const std::function<void()>& call);
  virtual void apply(const NodeEdit& edit);
  virtual void apply(const ClusterWrite& write);
  virtual void apply(const LetIn& edit);
  virtual void apply(const CreatePlaceholder& creation);
  virtual void apply(const DeletePlaceholder& deletion);
  virtual void hear(const RunNotice& /*notice*/) {}

  // A pod that names its node is refused if that has no room.
  void create(PodPtr pod, PodOwner owner);
  // Null deletes it.
  void put_pipeline_run(const std::string& name, std::shared_ptr<const tekton::PipelineRun> run) {
    pipeline_runs_.put(name, std::move(run), world_.clock.now());
  }
  // The pod's work is done.
  virtual void finish(const std::string& pod);
  // Someone else deletes the pod, and its owner hears of that.
  void remove(const std::string& pod);
  // The neighbour's event. With no refusal, a node is coming.
  void answer_placeholder(const Pod& placeholder, const Symbol& refusal);
  // Whether its budget allowed it.
  virtual bool evict(const Eviction& eviction);
  void add_service(const Symbol& name, const Service& service);

  [[nodiscard]] const Store<Node>& nodes() const { return nodes_; }
  [[nodiscard]] const Store<Pod>& pods() const { return pods_; }
  [[nodiscard]] All<Pod> pods_on(const Symbol& node) const;
  [[nodiscard]] All<Pod> pods_on_or_nominated_to(const Symbol& node) const;
  [[nodiscard]] const std::map<std::string, PodRecord>& records() const { return records_; }
  [[nodiscard]] bool has_had_a_pod(const Symbol& node) const { return used_.contains(node); }
  // Each kind lags by its own amount.
  [[nodiscard]] Objects watched(Duration max_lag);

  // Hears what a watch would tell the controller, once the watch would show it.
  std::function<void(const LoopEvent&)> on_news = [](const LoopEvent&) {};

 protected:
  virtual PodPtr admit(const PodPtr& pod) { return webhook_.admit(pod); }
  virtual void start(const std::string& pod);
  virtual void erase(const std::string& pod);
  virtual void release_runs();
  virtual void on_refused_by_kubelet(const Pod& /*pod*/) {}
  virtual void on_refused_by_scheduler(const Pod& /*pod*/) {}

  [[nodiscard]] const Webhook& webhook() const { return webhook_; }
  void put_namespace(const Namespace& changed) {
    namespaces_.put(changed.name.str(), std::make_shared<const Namespace>(changed), world_.clock.now());
  }

 private:
  void announce(const LoopEvent& news);
  void admit_on_node(const PodPtr& pod);
  void preempt(std::span<const Pod* const> victims);
  void wake_scheduler();
  void schedule();
  void bind(const std::string& pod, const Symbol& node);
  void disrupt(const std::string& pod);
  void update_budgets();

  World& world_;
  Webhook webhook_{world_, [this] { release_runs(); }};
  Store<Node> nodes_;
  Store<Pod> pods_;
  Store<DisruptionBudget> budgets_;
  Store<Namespace> namespaces_;
  Store<Profile> profiles_;
  Store<tekton::PipelineRun> pipeline_runs_;
  Store<NeighbourEvent> neighbour_events_;  // by pod
  All<Pod> refused_;                        // by kubelets, lately
  All<Workload> workloads_;
  std::map<Symbol, Service> services_;
  std::map<std::string, PodRecord> records_;  // by pod
  std::vector<std::string> queue_;
  std::set<Symbol> used_;
  bool scheduler_woken_ = false;
};

}  // namespace stepdown::simulation
