#pragma once

#include <string>

#include "controller/providers/simulated/config.hpp"

namespace stepdown::simulated {

// The Node that a kubelet of this group would register, as JSON.
[[nodiscard]] std::string node_manifest(const Group& group, const std::string& name, Time now);

}  // namespace stepdown::simulated
