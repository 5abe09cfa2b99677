#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/model/placement.hpp"
#include "core/model/quantity.hpp"

namespace stepdown {

struct Claim {
  Symbol ns;
  Symbol name;
  Symbol volume;  // empty while unbound
  Symbol storage_class;
  bool operator==(const Claim&) const = default;
};

struct Volume {
  Symbol name;
  Labels labels;
  std::optional<NodeAffinity> affinity;
  bool operator==(const Volume&) const = default;
};

struct StorageClass {
  Symbol name;
  Symbol provisioner;
  bool binds_late = false;
  bool operator==(const StorageClass&) const = default;
};

struct CsiNode {
  Symbol name;
  SymbolMap<std::int32_t> attach_limits;  // by driver
  bool operator==(const CsiNode&) const = default;
};

}  // namespace stepdown
