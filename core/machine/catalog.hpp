#pragma once

// The node pools that GKE could make for pods that fit no group.

#include <vector>

#include "core/machine/machine.hpp"

namespace stepdown {

inline constexpr int kMaxPool = 1000;

// On the nodes of the pools that we made, which are the only ones that we delete.
inline const Symbol kAutoprovisionedLabel = "stepdown.dev/autoprovisioned";
inline const Symbol kGkeSpotLabel = "cloud.google.com/gke-spot";

struct ZoneOffer {
  std::string zone;
  std::vector<MachineType> machine_types;  // those that the user allows, in the user's order
  std::vector<Symbol> gpu_types;           // those that the zone has
};

struct PoolCatalog {
  std::vector<ZoneOffer> zones;
  std::int64_t disk_bytes = 100 * kGiB;
};

// What some pending pods ask of a node.
struct PoolRequirements {
  Labels labels;
  std::vector<Taint> taints;
  int gpus = 0;  // at least
};

// A Node for each zone and machine type that can grant the wish. Its name is the pool's, and depends only on what the
// pool would be, so asking twice makes one pool. A wish for GPUs of no type gets the first type on offer.
[[nodiscard]] std::vector<NodePtr> pool_template_nodes(const PoolCatalog& catalog, const PoolRequirements& wanted);

// Whether only Kubernetes or GKE may set this label.
[[nodiscard]] bool is_reserved_label(const Symbol& key);

}  // namespace stepdown
