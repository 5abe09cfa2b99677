#pragma once

#include "cli/flags/command.hpp"

namespace stepdown {

// Cluster Autoscaler's flags that stepdown does not implement. None is silently ignored: those that only log, profile
// or save work get a warning, and those that switch on a feature are refused unless they are false.
void add_foreign_flags(Command& command);

}  // namespace stepdown
