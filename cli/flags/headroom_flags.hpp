#pragma once

#include "cli/flags/command.hpp"
#include "core/headroom/policy.hpp"

namespace stepdown {

// "builds=4; cpu=2; memory=8Gi; selector=pool=ci; schedule=Mon-Fri 08:00-18:00". Throws Error.
[[nodiscard]] HeadroomRule parse_headroom(std::string_view text);

void add_headroom_flags(Command& command, HeadroomPolicy& policy);

}  // namespace stepdown
