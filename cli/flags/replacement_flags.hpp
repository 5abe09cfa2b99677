#pragma once

#include "cli/flags/command.hpp"
#include "core/scaledown/replacement_policy.hpp"

namespace stepdown {

void add_replacement_flags(Command& command, ReplacementPolicy& policy);

}  // namespace stepdown
