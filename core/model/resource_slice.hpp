#pragma once

#include "core/model/symbol.hpp"

namespace stepdown {

// Devices that pods get through resource claims.
struct ResourceSlice {
  Symbol node;  // empty: they are not on one node
  bool operator==(const ResourceSlice&) const = default;
};

struct DeviceClass {
  Symbol extended_resource;  // by which a pod may ask for its devices, though no node advertises it
  bool operator==(const DeviceClass&) const = default;
};

}  // namespace stepdown
