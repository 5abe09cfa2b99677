#pragma once

#include <memory>

#include "controller/providers/api/provider.hpp"
#include "controller/providers/api/settings.hpp"

namespace stepdown::gke {

// A GKE cluster's node pools, a group for each zone. Throws Error for bad settings.
[[nodiscard]] std::unique_ptr<Provider> make_provider(const ProviderSettings& settings);

}  // namespace stepdown::gke
