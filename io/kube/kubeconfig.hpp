#pragma once

#include <filesystem>
#include <vector>

#include "io/kube/config.hpp"

namespace stepdown::kube {

// Merges the files as kubectl does: the first to define a name, or the current context, wins. Throws Error.
[[nodiscard]] Config read_kubeconfig(const std::vector<std::filesystem::path>& files, const ConfigFlags& flags);

}  // namespace stepdown::kube
