#pragma once

#include <cstdint>
#include <vector>

#include "core/fit/identity.hpp"
#include "core/fit/pod_query.hpp"
#include "core/fit/topology.hpp"

namespace stepdown {

// A count of pods in each domain of a topology, for one term or constraint.
class DomainCounts {
 public:
  DomainCounts(PodQuery query, const Topology& topology) : query_(std::move(query)), topology_(&topology) {}

  [[nodiscard]] const PodQuery& query() const { return query_; }
  [[nodiscard]] const Topology& topology() const { return *topology_; }

  void add(NodeId node, std::int32_t pods);

  [[nodiscard]] bool empty() const { return counts_.empty(); }
  // In the node's domain.
  [[nodiscard]] std::int32_t around(NodeId node) const {
    const std::int32_t* count = find_in(counts_, topology_->domain_of(node));
    return count != nullptr ? *count : 0;
  }
  // In the emptiest domain that has a node.
  [[nodiscard]] std::int32_t least() const;
  // Those of the domains whose count is not zero, in no order.
  [[nodiscard]] std::vector<NodeId> nodes() const;

 private:
  PodQuery query_;
  const Topology* topology_;
  boost::unordered_flat_map<Topology::Domain, std::int32_t> counts_;  // holds no zeros
};

}  // namespace stepdown
