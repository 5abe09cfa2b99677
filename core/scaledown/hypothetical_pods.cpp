#include "core/scaledown/hypothetical_pods.hpp"

#include <algorithm>

#include "core/model/node.hpp"

namespace stepdown {
namespace {

// A follower may name its anchor's node, where Tekton's selects the anchor itself.
NodeRules on_any_host(NodeRules rules) {
  rules.node_selector.erase(kHostnameLabel);
  const auto names_host = [](const Requirement& requirement) {
    return requirement.key == kHostnameLabel && requirement.op == Operator::In;
  };
  if (!rules.affinity) return rules;
  for (NodeSelectorTerm& term : *rules.affinity) {
    std::erase_if(term.labels.requirements, names_host);
    term.fields = {};
  }
  // Terms are alternatives, and one that asked for nothing else now allows every node.
  if (std::ranges::count(*rules.affinity, NodeSelectorTerm{}) > 0) rules.affinity.reset();
  return rules;
}

}  // namespace

const Pod* HypotheticalPods::unpinned(const Pod& build) {
  if (build.work->role != Role::Follower) return &build;
  PodSpec spec = *build.spec;
  if (const auto term = build.work->anchor_term) spec.affinity.erase(spec.affinity.begin() + *term);
  if (spec.node_rules->affinity || spec.node_rules->node_selector.contains(kHostnameLabel)) {
    spec.node_rules = Shared{on_any_host(*spec.node_rules)};
  }
  Pod& copy = pods_.emplace_back(build);
  copy.spec = Shared{std::move(spec)};
  return &copy;
}

}  // namespace stepdown
