#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/model/placement.hpp"
#include "core/model/quantity.hpp"

namespace stepdown {

// What a claim asks for, or a volume offers.
struct VolumeShape {
  Symbol storage_class;
  Symbol attributes_class;
  Quantity size;
  std::vector<Symbol> access_modes;
  bool block = false;
  bool operator==(const VolumeShape&) const = default;
};

struct Claim {
  enum class State : std::uint8_t { Pending, Bound, Lost };

  Symbol ns;
  Symbol name;
  Symbol volume;  // may be named before the claim is bound to it
  State state = State::Pending;
  VolumeShape shape;
  std::optional<Selector> selector;  // absent: any volume
  Symbol selected_node;              // where the scheduler has asked for its volume to be made
  Symbol controller_uid;
  bool terminating = false;
  Symbol owner;  // its name
  bool operator==(const Claim&) const = default;
};

struct Volume {
  Symbol name;
  Labels labels;
  std::optional<NodeAffinity> affinity;
  std::optional<Disk> disk;
  VolumeShape shape;
  Symbol claim_ns;  // of the claim that it is bound to, or kept for
  Symbol claim_name;
  bool available = false;
  bool terminating = false;
  bool operator==(const Volume&) const = default;
};

struct StorageClass {
  Symbol name;
  Symbol driver;  // empty: its volumes are made by hand
  bool binds_late = false;
  std::optional<NodeAffinity> allowed_topologies;
  bool operator==(const StorageClass&) const = default;
};

struct CsiNode {
  Symbol name;
  SymbolMap<std::int32_t> attach_limits;  // by driver
  bool operator==(const CsiNode&) const = default;
};

struct CsiDriver {
  Symbol name;
  bool publishes_capacity = false;  // then the scheduler asks for a volume only where a StorageCapacity has room
  bool operator==(const CsiDriver&) const = default;
};

// A CSIStorageCapacity.
struct StorageCapacity {
  Symbol storage_class;
  std::optional<Selector> nodes;  // absent: none
  Quantity largest_volume;
  bool operator==(const StorageCapacity&) const = default;
};

}  // namespace stepdown
