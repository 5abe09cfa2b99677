#pragma once

#include <string>

#include "core/loop/report.hpp"

namespace stepdown {

// The body of /status, and the output of `plan -o json`.
[[nodiscard]] std::string report_json(const Report& report);
[[nodiscard]] std::string node_json(const NodeVerdict& judged, Time now);

}  // namespace stepdown
