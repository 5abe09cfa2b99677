#pragma once

#include <memory>
#include <string>

#include "controller/providers/api/provider.hpp"
#include "controller/providers/api/settings.hpp"
#include "core/machine/machine.hpp"

namespace stepdown::aws {

// Auto Scaling groups, named by --nodes or found by their tags. Throws Error for bad settings.
[[nodiscard]] std::unique_ptr<Provider> make_provider(const ProviderSettings& settings);

// Asks EC2. Throws Error.
[[nodiscard]] MachineType look_up_instance_type(const std::string& name, const std::string& region);

}  // namespace stepdown::aws
