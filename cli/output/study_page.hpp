#pragma once

#include <string>

#include "cli/output/study_report.hpp"

namespace stepdown {

// One HTML file, which has no script and loads nothing.
[[nodiscard]] std::string study_page(const StudyReport& report);

}  // namespace stepdown
