#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/fit/filter_result.hpp"
#include "core/fit/pin.hpp"
#include "core/fit/topology_counts.hpp"

namespace stepdown {

// The filters that look at other pods across a topology domain: affinity, anti-affinity both ways, and spread.
class PeerFilter {
 public:
  PeerFilter(TopologyCounts& topology_counts, const Pod& pod);

  void check(NodeId id, const Node& node, FilterResult& result) const;
  // If the pod must share a host with others. The nodes are in no order, and absent ones are among them.
  [[nodiscard]] std::optional<Pin> pin(TopologyCounts& topology_counts, std::span<const NodeInfo> node_infos) const;

 private:
  void check_affinity(NodeId id, FilterResult& result) const;
  void check_spread(NodeId id, const Node& node, FilterResult& result) const;

  const PodSpec& spec_;
  const Work& work_;
  const PeerCounts& counts_;
  ExistingAntiAffinities anti_affinities_;
  bool first_of_its_kind_ = false;  // it is drawn only to pods like itself, and there is none yet
  absl::InlinedVector<std::int32_t, 4>
      skew_offsets_;  // by constraint: what turns a domain's count into the skew with this pod
};

}  // namespace stepdown
