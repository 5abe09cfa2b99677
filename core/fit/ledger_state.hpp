#pragma once

#include <cstdint>
#include <vector>

#include "core/fit/device_resources.hpp"
#include "core/fit/node_info.hpp"
#include "core/fit/node_types.hpp"
#include "core/fit/replacements.hpp"
#include "core/fit/storage.hpp"
#include "core/fit/topology_counts.hpp"

namespace stepdown {

// A ledger's contents, which its Fitters read.
struct LedgerState {
  struct Change {
    enum class Kind : std::uint8_t { NodeAdded, NodeRemoved, PodPlaced, PodLifted };
    Kind kind;
    NodeId node;
    const Pod* pod = nullptr;  // these three are for a lifted one
    PlacedPodId placed = 0;
    std::uint32_t position = 0;  // among the node's pods
  };

  explicit LedgerState(const Objects& objects)
      : topology_counts(objects, node_infos),
        storage(objects),
        replacements(objects),
        device_resources(find_device_resources(objects)) {}

  std::vector<NodeInfo> node_infos;
  ByIdentity<NodeId> ids;  // by name
  TopologyCounts topology_counts;
  Storage storage;
  Replacements replacements;
  std::vector<Symbol> device_resources;
  StaticFilters static_filters;
  std::vector<Change> journal;
  bool has_marks = false;         // until it does, no change can be undone
  PlacedPodId pods_at_start = 0;  // they have the lowest ids
  std::int32_t lowest_priority = INT32_MAX;
};

}  // namespace stepdown
