#pragma once

#include <memory>
#include <string>

#include "controller/providers/api/provider.hpp"
#include "controller/providers/api/settings.hpp"
#include "core/machine/machine.hpp"

namespace stepdown::gce {

// Managed instance groups, named by --nodes or found by --node-group-auto-discovery. Throws Error for bad settings.
[[nodiscard]] std::unique_ptr<Provider> make_provider(const ProviderSettings& settings);

// Asks Compute Engine, unless the name spells out the size. An empty project is the account's own. Throws Error.
[[nodiscard]] MachineType look_up_machine_type(const std::string& name, const std::string& zone,
                                               const std::string& project);

}  // namespace stepdown::gce
