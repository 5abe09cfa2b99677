#pragma once

#include "cli/flags/command.hpp"
#include "core/scaledown/policy.hpp"

namespace stepdown {

void add_scale_down_flags(Command& command, ScaleDownPolicy& policy);

// Once they are parsed: settles those that depend on one another, or throws a UsageError.
void settle_scale_down_flags(const Command& command, ScaleDownPolicy& policy);

}  // namespace stepdown
