#pragma once

#include "controller/providers/api/kind.hpp"

namespace stepdown::simulated {

// A cloud whose machines are only Node objects, for demos and tests.
[[nodiscard]] ProviderKind provider_kind();

}  // namespace stepdown::simulated
