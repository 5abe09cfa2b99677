#pragma once

#include <optional>
#include <vector>

#include "core/cluster/state.hpp"
#include "core/fit/ledger.hpp"
#include "core/scaledown/verdict.hpp"

namespace stepdown {

// What is left above the minimum sizes of the groups and of the cluster, as a plan takes nodes away.
// A node that is cordoned, unready or sick runs no new pod, so it counts toward none.
class Minimums {
 public:
  // It counts the nodes that are in the ledger.
  Minimums(const ClusterState& cluster, const Ledger& ledger, const ClusterPolicy& policy, int min_nodes);

  void take(const Node& node) { change(node, -1, true); }
  // For a node that will leave, but has yet to: only the cloud goes on counting it.
  void set_aside(const Node& node);

  // The minimum that the node's removal would break, if any.
  [[nodiscard]] std::optional<UnremovableReason> forbid(const Node& node) const;
  // The same, of the minimums that are not one group's.
  [[nodiscard]] std::optional<UnremovableReason> forbid_for_cluster(const Node& node) const;

 private:
  [[nodiscard]] bool is_in_use(const Node& node) const { return !node.cordoned && cluster_.of(node).works(); }
  void change(const Node& node, int sign, bool managed);

  const ClusterState& cluster_;
  int min_nodes_;
  int ready_nodes_ = 0;  // managed ones
  std::vector<int> group_nodes_;
  std::vector<int> out_of_use_;  // among those
  ResourceList resources_;
};

}  // namespace stepdown
