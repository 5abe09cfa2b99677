#pragma once

#include <random>
#include <span>
#include <unordered_map>
#include <vector>

#include "core/scaleup/allowance.hpp"
#include "core/scaleup/pending_pod_placer.hpp"

namespace stepdown {

// Buys nodes, a group at a time, until every pod group is met or no group can do more.
class Buyer {
 public:
  Buyer(Ledger& ledger, PendingPodPlacer& placer, std::span<Candidate> candidates, Allowance allowance,
        std::vector<PodGroup*> pod_groups);

  void grow_to(Candidate& group, int size);
  void serve_pod_groups(const ScaleUpPolicy& policy, int cluster_size, std::mt19937_64& random);

  [[nodiscard]] const Allowance& allowance() const { return allowance_; }
  // The group of each node, in the order of buying.
  [[nodiscard]] const std::vector<const Candidate*>& bought() const { return bought_; }
  // Null for a node that was not bought.
  [[nodiscard]] const Candidate* group_of_new_node(NodeId node) const;
  // Those that no group can meet. The ones that are only put off until the next pass are not among them.
  [[nodiscard]] std::span<PodGroup* const> unmet() const { return unmet_; }

 private:
  void buy_from(Candidate& group);
  void receive(NodeId node, const Candidate& group);
  void use_new_room(std::size_t known);
  void put_off(std::vector<PodGroup*> pod_groups);

  Ledger& ledger_;
  PendingPodPlacer& placer_;
  std::span<Candidate> candidates_;
  Allowance allowance_;
  std::vector<PodGroup*> unmet_;
  std::vector<const Candidate*> bought_;
  std::unordered_map<NodeId, const Candidate*> new_node_groups_;
};

}  // namespace stepdown
