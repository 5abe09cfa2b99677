#pragma once

#include "cli/flags/command.hpp"
#include "core/scaleup/policy.hpp"

namespace stepdown {

// Under a heading of their own.
void add_scale_up_flags(Command& command, ScaleUpPolicy& policy);
// Once they are parsed: throws a UsageError if they contradict one another.
void check_scale_up_flags(const ScaleUpPolicy& policy);

}  // namespace stepdown
