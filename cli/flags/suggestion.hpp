#pragma once

#include <span>
#include <string>
#include <string_view>

namespace stepdown {

// "; did you mean --nodes?" if one of the known words is close to the typed one, and else nothing.
[[nodiscard]] std::string did_you_mean(std::string_view typed, std::span<const std::string> known);

}  // namespace stepdown
