#pragma once

#include "controller/providers/api/kind.hpp"

namespace stepdown::capi {

// Scales Cluster API's MachineDeployments, MachineSets and MachinePools.
[[nodiscard]] ProviderKind provider_kind();

}  // namespace stepdown::capi
