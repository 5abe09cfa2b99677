#pragma once

// The node pools that GKE could make.

#include <string>
#include <utility>
#include <vector>

#include "core/machine/catalog.hpp"

namespace stepdown {

// On the nodes of the pools that we made, which are the only ones that we delete.
inline const Symbol kAutoprovisionedLabel = "stepdown.dev/autoprovisioned";
inline const Symbol kGkeSpotLabel = "cloud.google.com/gke-spot";
inline const Symbol kGkeMetadataServerLabel = "iam.gke.io/gke-metadata-server-enabled";

struct ZoneOffer {
  std::string zone;
  std::vector<MachineType> machine_types;  // those that the user allows, in the user's order
  std::vector<Symbol> gpu_types;           // those that the zone has
};

// What the node of every new pool has from its cluster.
struct GkeNodeDefaults {
  std::int64_t disk_bytes = 100 * kGiB;
  int max_pods = 110;
  bool metadata_server = false;  // the cluster has Workload Identity
};

class GkeCatalog final : public PoolCatalog {
 public:
  GkeCatalog(std::vector<ZoneOffer> zones, const GkeNodeDefaults& defaults)
      : zones_(std::move(zones)), defaults_(defaults) {}

  // One for each zone and machine type that will do. GPUs of no stated type are of the first type on offer.
  [[nodiscard]] std::vector<NodePtr> template_nodes(const PoolRequirements& wanted) const override;

 private:
  std::vector<ZoneOffer> zones_;
  GkeNodeDefaults defaults_;
};

// Whether only Kubernetes or GKE may set this label.
[[nodiscard]] bool is_reserved_label(const Symbol& key);

}  // namespace stepdown
