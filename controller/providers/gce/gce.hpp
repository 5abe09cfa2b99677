#pragma once

#include <string>

#include "controller/providers/api/kind.hpp"
#include "core/machine/machine.hpp"

namespace stepdown::gce {

// Managed instance groups, named by --nodes or found by --node-group-auto-discovery.
[[nodiscard]] ProviderKind provider_kind();

// --regional, which the gke provider has too.
[[nodiscard]] ProviderFlag regional_flag(bool& target);

// Asks Compute Engine, unless the name spells out the size. An empty project is the account's own. Throws Error.
[[nodiscard]] MachineType look_up_machine_type(const std::string& name, const std::string& zone,
                                               const std::string& project);

}  // namespace stepdown::gce
