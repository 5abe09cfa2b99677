#pragma once

#include "controller/providers/api/kind.hpp"

namespace stepdown::gke {

// A GKE cluster's node pools, a group for each zone.
[[nodiscard]] ProviderKind provider_kind();

}  // namespace stepdown::gke
