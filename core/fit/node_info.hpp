#pragma once

#include <cstdint>
#include <vector>

#include "core/model/node.hpp"
#include "core/model/pod.hpp"
#include "core/model/storage.hpp"

namespace stepdown {

// One stay of one pod on one node.
using PlacedPodId = std::uint32_t;

// A node in the ledger, and what is on it.
struct NodeInfo {
  NodePtr node;
  bool present = true;
  Resources free;
  std::vector<const Pod*> pods;
  std::vector<PlacedPodId> placed_ids;  // of `pods`
  std::uint32_t pods_at_start = 0;      // so many of them, the first, were there at the start
  bool in_name_order = false;           // whether those have been sorted yet
  const CsiNode* csi = nullptr;
  bool hypothetical = false;  // added to the ledger, and so no driver has published its storage
  Symbol group;
};

}  // namespace stepdown
