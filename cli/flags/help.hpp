#pragma once

#include <string>
#include <string_view>

#include "cli/flags/parse.hpp"

namespace stepdown {

// `program` is what the user typed to start us: "stepdown" or "kubectl stepdown".
[[nodiscard]] std::string help_text(std::string_view program, const Invocation& invocation);

}  // namespace stepdown
