#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/cluster/state.hpp"
#include "core/scaleup/candidate.hpp"

namespace stepdown {

// What a pass has bought, and may still buy. An estimate spends a copy.
class Allowance {
 public:
  // The candidates start with the cluster's groups, in the same order.
  Allowance(const All<Node>& nodes, const ClusterState& cluster, std::span<const Candidate> candidates,
            const ScaleUpPolicy& policy);

  // What stands in the way of one more node.
  [[nodiscard]] std::optional<NoScaleUpReason> refusal(const Candidate& group) const;
  void spend(const Candidate& group);
  [[nodiscard]] int added(const Candidate& group) const { return added_[group.index]; }

 private:
  void charge(const ResourceList& cost, int nodes);

  std::vector<int> added_;
  int most_per_group_;
  int nodes_left_;
  ResourceList resources_left_;  // only those that have a limit
};

}  // namespace stepdown
