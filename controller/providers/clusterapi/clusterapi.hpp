#pragma once

#include <memory>

#include "controller/providers/api/provider.hpp"
#include "controller/providers/api/settings.hpp"

namespace stepdown {

// Scales Cluster API's MachineDeployments, MachineSets and MachinePools. Throws Error for bad settings.
[[nodiscard]] std::unique_ptr<Provider> make_clusterapi_provider(const ProviderSettings& settings);

}  // namespace stepdown
