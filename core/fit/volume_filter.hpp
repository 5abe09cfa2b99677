#pragma once

#include <optional>
#include <vector>

#include "core/fit/node_info.hpp"
#include "core/fit/node_rules.hpp"
#include "core/fit/storage.hpp"

namespace stepdown {

// The scheduler's four volume plugins: VolumeRestrictions, NodeVolumeLimits, VolumeBinding and VolumeZone.
class VolumeFilter {
 public:
  VolumeFilter(const Storage& storage, const Pod& pod);

  void check(const NodeInfo& info, FilterResult& result) const;
  // The only machines that the pod's volumes can be reached from, if they list them.
  [[nodiscard]] std::optional<NodeMatcher::Hosts> hosts() const;

 private:
  struct Bound {
    const Claim* claim;
    NodeMatcher affinity;
    std::vector<Requirement> zones;
  };
  // A claim that waits for its first pod.
  struct Late {
    const Claim* claim;
    std::optional<NodeMatcher> provisioning;  // where a volume can be made for it, if one can
    const UnboundVolumes* volumes = nullptr;  // that it may bind to
    bool needs_capacity = false;
  };

  std::optional<filter::UnusableClaim::Problem> resolve(const ClaimRef& reference);
  void check_bound(const Node& node, FilterResult& result) const;
  void check_late(const NodeInfo& info, FilterResult& result) const;
  void check_capacity(const Claim& claim, const NodeInfo& info, FilterResult& result) const;
  void check_attach_limits(const NodeInfo& info, FilterResult& result) const;
  void check_inline_disks(const NodeInfo& info, FilterResult& result) const;

  const Storage& storage_;
  const Pod& pod_;
  std::vector<FilterFailure> everywhere_;
  std::vector<Bound> bound_;
  std::vector<Late> late_;
};

}  // namespace stepdown
