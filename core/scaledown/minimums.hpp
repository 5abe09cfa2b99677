#pragma once

#include <optional>
#include <vector>

#include "core/cluster/state.hpp"
#include "core/scaledown/verdict.hpp"

namespace stepdown {

// What is left above the minimum sizes of the groups and of the cluster, as a plan takes nodes away.
// A cordoned node runs no new pod, so it counts toward none.
class Minimums {
 public:
  Minimums(const ClusterState& cluster, int min_nodes);

  // Counts a node that is there and not being removed.
  void add(const Node& node, bool managed);
  void take(const Node& node) { change(node, -1, true); }

  // The minimum that the node's removal would break, if any.
  [[nodiscard]] std::optional<UnremovableReason> forbid(const Node& node) const;
  // The same, of the minimums that are not one group's.
  [[nodiscard]] std::optional<UnremovableReason> forbid_for_cluster(const Node& node) const;

 private:
  void change(const Node& node, int sign, bool managed);

  const ClusterState& cluster_;
  int min_nodes_;
  int ready_nodes_ = 0;  // managed ones
  std::vector<int> group_nodes_;
  std::vector<int> cordoned_;  // among those
  ResourceList resources_;
};

}  // namespace stepdown
