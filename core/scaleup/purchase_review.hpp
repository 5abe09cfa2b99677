#pragma once

// Holds each purchase to its purpose: when nodes have come and their pods still wait, finds out why before any more
// are bought.

#include <map>
#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "core/scaleup/new_nodes.hpp"
#include "core/scaleup/pod_histories.hpp"

namespace stepdown {

class PurchaseReview {
 public:
  // The ledger has the promised nodes, and no waiting pod or upcoming node yet. It is left as it was.
  PurchaseReview(Ledger& ledger, const ClusterState& cluster, std::span<Candidate> candidates,
                 const PromisedNodes& promised, PodHistories& histories, ScaleUpMemory& memory,
                 const ClusterPolicy& policy, Time now);

  // The same pods, in groups that also agree in their holds and in whether they try present nodes.
  [[nodiscard]] std::vector<PodGroup> review(const std::vector<PodGroup>& pod_groups);
  // What review() found.
  [[nodiscard]] const std::vector<NodeDifference>& differences() const { return differences_; }

 private:
  struct NotCome {};
  // The pod fits one of the nodes, or lost it to pods that were waiting too.
  struct Served {};
  // Pods that are newer than the nodes took them.
  struct Filled {};
  // Even with no other pods, none of them would take it.
  struct Differs {
    NodeId node;
    FilterFailure failure;
  };
  using Finding = std::variant<NotCome, Served, Filled, Differs>;

  [[nodiscard]] Candidate* candidate(const Symbol& group) const;
  [[nodiscard]] std::span<const NodeId> arrivals(const Candidate& group, Time since) const;
  [[nodiscard]] bool template_fits(Candidate& group, const Pod& pod);
  [[nodiscard]] Finding examine(const Pod& pod, Candidate& group, Time since);
  void settle_purchases(const PodGroup& pod_group);
  void note_filled(PodHistory& history) const;
  void note_difference(const Differs& differs, const Candidate& group, Time since);
  [[nodiscard]] bool fails_likewise(const Pod& pod, const UnhelpfulNode& unhelpful);
  [[nodiscard]] bool has_recovered(const Pod& pod, const Candidate& group, Time since);
  // One for each group that has not helped these pods. The bool says whether it holds them all, or only those that a
  // node was bought for.
  [[nodiscard]] std::vector<std::pair<Hold, bool>> holds_for(const PodGroup& pod_group);
  void split(const PodGroup& pod_group, std::vector<PodGroup>& parts);

  Ledger& ledger_;
  const ClusterState& cluster_;
  std::span<Candidate> candidates_;
  const PromisedNodes& promised_;
  PodHistories& histories_;
  ScaleUpMemory& memory_;
  const ClusterPolicy& policy_;
  Time now_;
  std::vector<std::vector<NodeId>> newest_;  // by group: nodes that have started or should have, newest first
  std::vector<NodeDifference> differences_;
};

}  // namespace stepdown
