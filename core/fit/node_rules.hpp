#pragma once

// The filters that look only at the node itself: cordon, taints, node selector and node affinity.

#include <optional>
#include <span>
#include <vector>

#include "core/fit/filter_result.hpp"
#include "core/model/node.hpp"

namespace stepdown {

// A required node affinity as the scheduler parses it: a term that it cannot parse matches no node, and spoils no
// other.
class NodeMatcher {
 public:
  // With no affinity, it matches every node.
  explicit NodeMatcher(const std::optional<NodeAffinity>& affinity);

  [[nodiscard]] bool matches(const Node& node) const;
  // For a node that does not match: the first requirement of each term that it fails.
  [[nodiscard]] std::vector<Requirement> unmet(const Node& node) const;
  [[nodiscard]] const std::optional<std::string>& fault() const { return fault_; }

  struct Hosts {
    std::vector<Symbol> hostnames;  // values of the label, which need not be the nodes' names
    std::vector<Symbol> names;
  };
  // The only machines that can match, if every term lists some.
  [[nodiscard]] std::optional<Hosts> hosts() const;

 private:
  std::optional<NodeAffinity> terms_;
  std::optional<std::string> fault_;
};

[[nodiscard]] bool has_labels(const Node& node, const Labels& required);
[[nodiscard]] bool tolerates_taints(std::span<const Toleration> tolerations, const Node& node);

// Whether the node's labels and taints let a pod with these rules run there.
[[nodiscard]] bool allows(const Node& node, const NodeRules& rules);

// `affinity` is the parsed form of rules.affinity.
void check_node_rules(const NodeRules& rules, const NodeMatcher& affinity, const Node& node, FilterResult& result);

}  // namespace stepdown
