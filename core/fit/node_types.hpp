#pragma once

// Nodes with the same taints, and the same values for the labels that a pod selects on, are of one type to that pod.
// So its node rules are checked once per type, and pods with the same rules share the answers.

#include <cstdint>
#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "core/fit/node_id.hpp"
#include "core/fit/node_rules.hpp"

namespace stepdown {

// Sorts nodes into types by one set of labels, as they are asked about.
class NodeTypes {
 public:
  using Type = std::uint32_t;

  explicit NodeTypes(std::vector<Symbol> labels) : labels_(std::move(labels)) {}

  [[nodiscard]] Type type_of(NodeId id, const Node& node) {
    return id < types_.size() && types_[id] != kUnsorted ? types_[id] : sort(id, node);
  }
  void forget(NodeId id) {
    if (id < types_.size()) types_[id] = kUnsorted;
  }

 private:
  struct Signature {
    bool cordoned = false;
    std::vector<Taint> taints;
    std::vector<std::optional<Symbol>> values;
    auto operator<=>(const Signature&) const = default;
  };
  static constexpr Type kUnsorted = UINT32_MAX;

  Type sort(NodeId id, const Node& node);

  std::vector<Symbol> labels_;
  std::map<Signature, Type> known_;
  std::vector<Type> types_;  // by node
};

class StaticFilter {
 public:
  // With no types, every node is checked by itself.
  StaticFilter(Shared<NodeRules> rules, NodeTypes* types);

  [[nodiscard]] bool admits(NodeId id, const Node& node);
  void check(const Node& node, FilterResult& result) const { check_node_rules(*rules_, affinity_, node, result); }
  // The only machines that the rules allow, if they list them.
  [[nodiscard]] std::optional<NodeMatcher::Hosts> hosts() const;

 private:
  Shared<NodeRules> rules_;
  NodeMatcher affinity_;
  NodeTypes* types_;
  std::vector<std::optional<bool>> verdicts_;  // by type
};

class StaticFilters {
 public:
  // Stays where it is for as long as this lives.
  [[nodiscard]] StaticFilter& filter_for(const Shared<NodeRules>& rules);
  // The id is about to mean another node.
  void forget(NodeId id);

 private:
  std::map<std::vector<Symbol>, NodeTypes> types_;
  std::unordered_map<Shared<NodeRules>, StaticFilter> filters_;
};

}  // namespace stepdown
