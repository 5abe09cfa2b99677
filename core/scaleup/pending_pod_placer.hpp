#pragma once

#include <vector>

#include "core/cluster/state.hpp"
#include "core/scaleup/first_fit_nodes.hpp"
#include "core/scaleup/new_nodes.hpp"
#include "core/scaleup/pod_group.hpp"

namespace stepdown {

// Places waiting pods on the nodes that need no buying: those that are present, and then those that are coming.
class PendingPodPlacer {
 public:
  struct Placement {
    Need need;
    NodeId node;
  };

  // The nodes that are in the ledger now are the present ones. The promised ones among them are tried last.
  PendingPodPlacer(Ledger& ledger, const ClusterState& cluster, const PromisedNodes& promised = {});

  void expect(NodeId node, const Symbol& group) { upcoming_.append(node, group); }
  [[nodiscard]] std::size_t expected() const { return upcoming_.size(); }

  // Tries every node. Returns whether any pod was placed.
  bool place(PodGroup& pod_group);
  // Tries the nodes that have come to be expected since expected() was `known`.
  void place_on_newer(PodGroup& pod_group, std::size_t known);
  // Notes that the pod group's next pod has been placed by someone else.
  void record(PodGroup& pod_group, NodeId node) {
    placements_.push_back({{pod_group.pods[pod_group.placed++], pod_group.origin}, node});
  }

  [[nodiscard]] const std::vector<Placement>& placements() const { return placements_; }

 private:
  bool place_next(PodGroup& pod_group, FirstFitNodes& first_fit, std::size_t& cursor);

  FirstFitNodes present_;
  FirstFitNodes promised_;
  FirstFitNodes upcoming_;
  std::vector<Placement> placements_;
};

}  // namespace stepdown
