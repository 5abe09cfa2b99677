#pragma once

// The scheduler's filters, written for plainness alone: no index, no cache, and no code shared with core/fit.
// It knows the volumes that random_cluster.hpp makes: bound ones, and ones to be provisioned.

#include <map>
#include <vector>

#include "core/model/objects.hpp"

namespace stepdown {

// A value: copy it to go back to it later.
class NaiveCluster {
 public:
  // Bound, unfinished pods start on their nodes.
  explicit NaiveCluster(const Objects& objects);

  void add_node(const NodePtr& node) { hosts_[node->name] = {node}; }
  void remove_node(const Symbol& node) { hosts_.erase(node); }
  void place(const Pod& pod, const Symbol& node) { hosts_.at(node).pods.push_back(&pod); }
  void lift(const Pod& pod, const Symbol& node);

  [[nodiscard]] bool has(const Symbol& node) const { return hosts_.contains(node); }
  [[nodiscard]] const std::vector<const Pod*>& pods_on(const Symbol& node) const { return hosts_.at(node).pods; }
  [[nodiscard]] bool fits(const Pod& pod, const Symbol& node) const;

 private:
  struct Host {
    NodePtr node;
    std::vector<const Pod*> pods;
  };

  [[nodiscard]] bool selects(const PodAffinityTerm& term, const Pod& pod) const;
  [[nodiscard]] bool affinity_holds(const Pod& pod, const Node& node) const;
  [[nodiscard]] bool anti_affinity_holds(const Pod& pod, const Node& node) const;
  [[nodiscard]] bool spread_holds(const Pod& pod, const Node& node, const SpreadConstraint& constraint) const;
  [[nodiscard]] bool claim_is_usable(const Pod& pod, const Node& node, const ClaimRef& reference) const;
  [[nodiscard]] bool can_attach(const Pod& pod, const Host& host) const;

  const Objects* objects_;
  std::map<Symbol, Host> hosts_;
};

}  // namespace stepdown
