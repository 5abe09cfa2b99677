#pragma once

#include <memory>

#include "controller/providers/api/provider.hpp"
#include "controller/providers/api/settings.hpp"

namespace stepdown {

// A cloud whose machines are only Node objects, for demos and tests. Throws Error for bad settings.
[[nodiscard]] std::unique_ptr<Provider> make_simulated_provider(const ProviderSettings& settings);

}  // namespace stepdown
