#pragma once

#include "cli/flags/command.hpp"
#include "core/sizing/policy.hpp"

namespace stepdown {

// Shared by `webhook` and `admit`, so that the one can preview the other.
void add_sizing_flags(Command& command, sizing::Policy& policy);
// --raise-requests alone
void add_raise_flag(Command& command, bool& raise);

}  // namespace stepdown
