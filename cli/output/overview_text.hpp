#pragma once

#include "cli/flags/running_controller.hpp"

namespace stepdown {

// The controller's overview, for a person on call.
void print_overview(const RunningController& controller, Time now);

}  // namespace stepdown
