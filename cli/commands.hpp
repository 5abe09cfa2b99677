#pragma once

#include "cli/command.hpp"

namespace stepdown {

// Each is defined in the file of its name, and listed in main.cpp.
Command version_command();

}  // namespace stepdown
