#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "core/fit/node_id.hpp"
#include "core/fit/node_rules.hpp"

namespace stepdown {

// Which label divides the nodes, and which nodes take part. For pod affinity that is all that have the label; a
// spread constraint can leave out more.
struct TopologyScope {
  Symbol label;
  std::vector<Symbol> also_labelled;
  Labels node_selector;
  std::optional<NodeAffinity> affinity;
  std::optional<std::vector<Toleration>> tolerations;  // absent: taints do not matter
  auto operator<=>(const TopologyScope&) const = default;
};

// Nodes, divided into domains by the value of a label.
class Topology {
 public:
  using Domain = std::uint32_t;
  static constexpr Domain kOutside = UINT32_MAX;

  explicit Topology(const TopologyScope& scope) : scope_(scope), affinity_(scope.affinity) {}

  // Nodes come in the order of their ids, and absent. Only the last can be dropped, and only while it is absent.
  void append(const Node& node);
  void drop_last();
  void set_present(NodeId node, bool present);

  [[nodiscard]] Domain domain_of(NodeId node) const { return domains_[node]; }
  // How many domains have a node that is present.
  [[nodiscard]] std::size_t populated_domains() const { return populated_domains_; }
  // Absent ones too.
  [[nodiscard]] std::span<const NodeId> nodes_in(Domain domain) const { return members_[domain].nodes; }
  [[nodiscard]] std::span<const NodeId> nodes_labelled(const Symbol& value) const;

 private:
  struct Members {
    std::vector<NodeId> nodes;
    std::size_t present = 0;
  };

  [[nodiscard]] bool takes_part(const Node& node) const;

  TopologyScope scope_;
  NodeMatcher affinity_;
  std::unordered_map<Symbol, Domain> by_value_;
  std::vector<Members> members_;  // by domain
  std::vector<Domain> domains_;   // by node
  std::size_t populated_domains_ = 0;
};

}  // namespace stepdown
