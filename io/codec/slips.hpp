#pragma once

#include <string>
#include <vector>

#include "core/model/objects.hpp"

namespace stepdown {

// What is valid in a dump of a cluster, but surely not what was meant. Each is one line, for a warning.
[[nodiscard]] std::vector<std::string> dump_slips(const Objects& objects);

}  // namespace stepdown
