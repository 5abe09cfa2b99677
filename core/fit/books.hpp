#pragma once

#include <cstdint>
#include <vector>

#include "core/fit/census.hpp"
#include "core/fit/node_types.hpp"
#include "core/fit/slot.hpp"
#include "core/fit/storage.hpp"

namespace stepdown {

// A ledger's contents, which its Fitters read.
struct Books {
  struct Change {
    enum class Kind : std::uint8_t { NodeAdded, NodeRemoved, PodPlaced, PodLifted };
    Kind kind;
    NodeId node;
    SeatId seat = 0;             // these two are for a lifted pod
    std::uint32_t position = 0;  // among the node's pods
  };

  explicit Books(const Objects& objects) : census(objects, slots), storage(objects) {}

  std::vector<Slot> slots;
  ByIdentity<NodeId> ids;  // by name
  Census census;
  Storage storage;
  StaticFilters static_filters;
  std::vector<Change> journal;
  std::int32_t lowest_priority = INT32_MAX;
};

}  // namespace stepdown
