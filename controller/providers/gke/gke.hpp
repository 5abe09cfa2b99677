#pragma once

#include <memory>

#include "controller/providers/provider.hpp"
#include "controller/providers/settings.hpp"

namespace stepdown::gke {

// A GKE cluster's node pools, a group for each zone. Throws Error for bad settings.
[[nodiscard]] std::unique_ptr<Provider> make_provider(const ProviderSettings& settings);

}  // namespace stepdown::gke
