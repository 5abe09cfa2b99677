#pragma once

// What `stepdown status` shows. The leader keeps it in the status ConfigMap, where a user needs no route to its pod.

#include <string>

#include "controller/reporting/options.hpp"
#include "core/loop/pass.hpp"

namespace stepdown {

inline constexpr std::string_view kOverviewKey = "overview.json";

// JSON, with no date, so that it changes only when something happens. Of spare nodes, replacements, waiting pods and
// headroom it lists a hundred each.
[[nodiscard]] std::string encode_overview(const Plan& plan, const ReportingOptions& options);
// The same, with the field "time".
[[nodiscard]] std::string dated_overview(std::string_view overview, Time time);

// The role that an overview's field "role" names.
[[nodiscard]] ControllerRole role_named(std::string_view name);

}  // namespace stepdown
