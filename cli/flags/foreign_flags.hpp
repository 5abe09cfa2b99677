#pragma once

#include "cli/flags/command.hpp"

namespace stepdown {

// The flags of Cluster Autoscaler 1.36 that stepdown does not implement. None is silently ignored: those that switch on
// a feature are refused unless they are off, and the rest get a warning.
void add_foreign_flags(Command& command);

}  // namespace stepdown
