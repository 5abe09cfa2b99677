#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "controller/providers/api/provider.hpp"
#include "controller/providers/api/settings.hpp"

namespace stepdown {

// What --cloud-provider takes, besides "none".
[[nodiscard]] std::vector<std::string> provider_names();

// Starts the provider's reading in the background, and waits for no network.
// Throws Error for an unknown name or bad settings.
[[nodiscard]] std::unique_ptr<Provider> make_provider(std::string_view name, const ProviderSettings& settings);

}  // namespace stepdown
