#include "core/fit/topology.hpp"

#include <algorithm>

namespace stepdown {

bool Topology::takes_part(const Node& node) const {
  const auto labelled = [&](const Symbol& label) { return node.labels.contains(label); };
  return labelled(scope_.label) && std::ranges::all_of(scope_.also_labelled, labelled) &&
         has_labels(node, scope_.node_selector) && affinity_.matches(node) &&
         (!scope_.tolerations || tolerates_taints(*scope_.tolerations, node));
}

void Topology::append(const Node& node) {
  Domain domain = kOutside;
  if (takes_part(node)) {
    domain = by_value_.try_emplace(*node.labels.find(scope_.label), static_cast<Domain>(members_.size())).first->second;
    if (domain == members_.size()) members_.emplace_back();
    members_[domain].nodes.push_back(static_cast<NodeId>(domains_.size()));
  }
  domains_.push_back(domain);
}

void Topology::drop_last() {
  if (domains_.back() != kOutside) members_[domains_.back()].nodes.pop_back();
  domains_.pop_back();
}

void Topology::set_present(NodeId node, bool present) {
  if (domains_[node] == kOutside) return;
  std::size_t& count = members_[domains_[node]].present;
  if (present && count++ == 0) ++populated_domains_;
  if (!present && --count == 0) --populated_domains_;
}

std::span<const NodeId> Topology::nodes_labelled(const Symbol& value) const {
  const auto domain = by_value_.find(value);
  return domain != by_value_.end() ? nodes_in(domain->second) : std::span<const NodeId>{};
}

}  // namespace stepdown
