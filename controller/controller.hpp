#pragma once

#include <stop_token>

#include "controller/options.hpp"

namespace stepdown {

// Watches, plans and acts until it is stopped. Throws Error only while it starts.
void run_controller(const kube::Config& config, ControllerOptions options, const std::stop_token& stop);

}  // namespace stepdown
