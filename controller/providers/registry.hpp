#pragma once

#include <vector>

#include "controller/providers/api/kind.hpp"

namespace stepdown {

// What --cloud-provider takes, besides "none". Each call gives flags that are at their defaults.
[[nodiscard]] std::vector<ProviderKind> provider_kinds();

}  // namespace stepdown
