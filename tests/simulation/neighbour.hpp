#pragma once

#include "tests/simulation/audited_kubernetes.hpp"
#include "tests/simulation/faulty_cloud.hpp"

namespace stepdown::simulation {

// Another autoscaler, which knows nothing of runs. It buys nodes for the pods that the scheduler has refused, and, like
// Karpenter at its defaults, drains any node whose pods are not protected and would fit elsewhere.
class Neighbour {
 public:
  Neighbour(TestWorld& world, AuditedKubernetes& kubernetes, FaultyCloud& cloud)
      : world_(world), kubernetes_(kubernetes), cloud_(cloud) {
    if (world.scenario.has_neighbour) scan();
  }

 private:
  void scan();
  void add_nodes();
  void remove_a_node();
  void drain(const Symbol& node, const DeleteInstance& deletion);
  [[nodiscard]] bool can_do_without(const Node& node) const;

  TestWorld& world_;
  AuditedKubernetes& kubernetes_;
  FaultyCloud& cloud_;
  std::map<Symbol, Time> unneeded_since_;
  bool is_draining_ = false;
};

}  // namespace stepdown::simulation
