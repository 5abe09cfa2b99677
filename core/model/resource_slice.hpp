#pragma once

#include "core/model/symbol.hpp"

namespace stepdown {

// Devices that pods get through resource claims.
struct ResourceSlice {
  Symbol node;  // empty: they are not on one node
  bool operator==(const ResourceSlice&) const = default;
};

}  // namespace stepdown
