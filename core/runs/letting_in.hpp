#pragma once

#include "core/fit/ledger.hpp"
#include "core/runs/plan.hpp"

namespace stepdown {

// Lets pods into closed nodes and lifts their gates, each once, and gives way step by step where that is refused: first
// to a bare lift, and then to having the pod made again without a gate. For one look at the cluster.
class Usher {
 public:
  Usher(const Ledger& ledger, RunsMemory& memory, const RunsPolicy& policy, RunsPlan& plan, Time now);

  // The node that the pod has been let into, whether or not the cache shows that yet.
  [[nodiscard]] std::optional<NodeId> destination(const Pod& pod) const;

  // Since when, if we know.
  [[nodiscard]] std::optional<Time> sent_at(const Pod& pod) const;

  [[nodiscard]] bool is_refused_in(const Symbol& ns) const { return memory_.refusing_until.contains(ns); }

  // `node` is as in LetIn.
  void let_in(const Pod& pod, const Symbol& node, bool nominate = false);
  void lift_gate(const Pod& pod) { let_in(pod, {}); }

  // Evicts a pod that has not started, but only if its engine will make it again. Returns whether it does.
  bool have_made_again(const Pod& pod);

 private:
  const Ledger& ledger_;
  RunsMemory& memory_;
  const RunsPolicy& policy_;
  RunsPlan& plan_;
  Time now_;
};

}  // namespace stepdown
