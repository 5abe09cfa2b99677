#include "core/fit/domain_counts.hpp"

#include <algorithm>

namespace stepdown {

void DomainCounts::add(NodeId node, std::int32_t pods) {
  const Topology::Domain domain = topology_->domain_of(node);
  if (domain == Topology::kOutside) return;
  if ((counts_[domain] += pods) == 0) counts_.erase(domain);
}

std::int32_t DomainCounts::least() const {
  if (empty() || counts_.size() < topology_->populated_domains()) return 0;
  std::int32_t least = INT32_MAX;
  for (const auto& [domain, count] : counts_) least = std::min(least, count);
  return least;
}

std::vector<NodeId> DomainCounts::nodes() const {
  std::vector<NodeId> nodes;
  for (const auto& [domain, count] : counts_) std::ranges::copy(topology_->nodes_in(domain), std::back_inserter(nodes));
  return nodes;
}

}  // namespace stepdown
