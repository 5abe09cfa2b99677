#pragma once

#include "cli/flags/command.hpp"
#include "core/replace/policy.hpp"

namespace stepdown {

void add_replacement_flags(Command& command, ReplacementPolicy& policy);

}  // namespace stepdown
