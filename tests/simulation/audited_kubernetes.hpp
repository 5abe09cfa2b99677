#pragma once

#include "tests/simulation/faulty_kubernetes.hpp"

namespace stepdown::simulation {

// What the controller and the webhook have promised a pod.
struct PromisesToPod {
  bool met_protecting_webhook = false;
  // Of an anchor: the controller said that it had booked a known demand, and nominated this node.
  bool is_booked = false;
  bool has_impossible_task = false;  // which it said that it had left out
  Symbol promised_node;
  Time promised_at;
};

// Checks each thing that is done to the cluster against the promises, and notes what a removal costs.
class AuditedKubernetes : public FaultyKubernetes {
 public:
  explicit AuditedKubernetes(TestWorld& world) : FaultyKubernetes(world), world_(world) {}

  void remove_node(const Symbol& name, std::optional<Time> ordered) override;
  void apply(const NodeEdit& edit) override;
  void apply(const ClusterWrite& write) override;
  void apply(const LetIn& edit) override;
  void apply(const CreatePlaceholder& creation) override;
  void apply(const DeletePlaceholder& deletion) override;
  void hear(const RunNotice& notice) override;
  void finish(const std::string& pod) override;
  bool evict(const Eviction& eviction) override;

  [[nodiscard]] const PromisesToPod& promises_to(const std::string& pod) const { return promises_.at(pod); }
  [[nodiscard]] bool has_promised_room(const std::string& anchor) const;
  // On a node that is ready.
  [[nodiscard]] bool runs_a_task() const;

 protected:
  PodPtr admit(const PodPtr& pod) override;
  void erase(const std::string& pod) override;
  void on_refused_by_kubelet(const Pod& pod) override;
  void on_refused_by_scheduler(const Pod& pod) override;

 private:
  [[nodiscard]] bool is_beyond_help(const Pod& pod, const Node& node, Time ordered) const;

  TestWorld& world_;
  std::map<std::string, PromisesToPod> promises_;
};

}  // namespace stepdown::simulation
