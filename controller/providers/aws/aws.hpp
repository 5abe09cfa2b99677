#pragma once

#include <string>

#include "controller/providers/api/kind.hpp"
#include "core/machine/machine.hpp"

namespace stepdown::aws {

// Auto Scaling groups, named by --nodes or found by their tags.
[[nodiscard]] ProviderKind provider_kind();

// Asks EC2. Throws Error.
[[nodiscard]] MachineType look_up_instance_type(const std::string& name, const std::string& region);

}  // namespace stepdown::aws
