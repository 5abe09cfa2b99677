#pragma once

#include "core/fit/ledger.hpp"
#include "core/model/holding.hpp"
#include "core/runs/plan.hpp"

namespace stepdown {

// Closes nodes and opens them again, and knows since when each has been closed. For one look at the cluster.
class NodeCloser {
 public:
  enum class State : std::uint8_t {
    Open,           // by our wish, or because it cannot be closed
    AwaitsDaemons,  // a DaemonSet makes no pod for a node whose taint it does not tolerate
    Closing,        // a pod that the scheduler was binding to it may not show yet
    Closed,
  };

  NodeCloser(const Objects& objects, const Ledger& ledger, RunsMemory& memory, const RunsPolicy& policy, RunsPlan& plan,
             Time now);

  // Call it once for each node.
  State set(NodeId node, bool closed);

  // Asks for the next look as soon as this closing node may be closed.
  void wait_for(NodeId node);

  [[nodiscard]] bool can_close(NodeId node) const { return !unclosable_[node]; }

 private:
  [[nodiscard]] bool awaits_daemons(NodeId node, NodeMemory& memory);
  void ask(const Node& node, bool closed, NodeMemory& memory);

  const Ledger& ledger_;
  RunsMemory& memory_;
  const RunsPolicy& policy_;
  RunsPlan& plan_;
  Time now_;
  std::vector<bool> unclosable_;
  std::vector<const Pod*> daemons_;  // of the DaemonSets that our taint keeps out
  std::vector<const Pod*> pending_daemons_;
};

// Whether the pod may go to a closed node without being let in.
[[nodiscard]] bool tolerates_closed_nodes(const Pod& pod);
// Whether it may go to this one.
[[nodiscard]] inline bool is_let_into(const Pod& pod, const Symbol& node) {
  return tolerates_closed_nodes(pod) || pod.let_in_to == closed_taint_value(node);
}

}  // namespace stepdown
