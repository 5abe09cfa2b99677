#pragma once

#include <map>
#include <random>
#include <set>
#include <span>
#include <unordered_map>
#include <vector>

#include "core/scaleup/allowance.hpp"
#include "core/scaleup/expanders.hpp"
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
  struct Bought {
    const Candidate* group;
    Symbol zone;
  };
  // In the order of buying.
  [[nodiscard]] const std::vector<Bought>& bought() const { return bought_; }
  // The groups that could have been chosen in this one's place, had they not failed.
  [[nodiscard]] std::vector<Symbol> passed_over_for(const Candidate& group) const;
  // Null for a node that was not bought.
  [[nodiscard]] const Candidate* group_of_new_node(NodeId node) const;
  // Those that no group can meet. The ones that are only put off until the next pass are not among them.
  [[nodiscard]] std::span<PodGroup* const> unmet() const { return unmet_; }

 private:
  void buy_from(Candidate& group);
  void receive(NodeId node, const Candidate& group, const Symbol& zone = {});
  void note_passed_over(const Option& chosen, const ScaleUpPolicy& policy, int cluster_size);
  void use_new_room(std::size_t known);
  void put_off(std::vector<PodGroup*> pod_groups);

  Ledger& ledger_;
  PendingPodPlacer& placer_;
  std::span<Candidate> candidates_;
  Allowance allowance_;
  std::vector<PodGroup*> unmet_;
  std::vector<Bought> bought_;
  std::map<Symbol, std::set<Symbol>> passed_over_;  // by the group that was chosen
  std::unordered_map<NodeId, const Candidate*> new_node_groups_;
};

}  // namespace stepdown
