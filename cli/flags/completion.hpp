#pragma once

#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/flags/command.hpp"

namespace stepdown {

// What the scripts of `stepdown completion` call, with the words typed so far.
inline constexpr std::string_view kCompleteCommand = "__complete";

// What the last word could become. It is empty if the user has not begun it.
[[nodiscard]] std::vector<std::string> completions(const Command& root, std::span<const std::string> words);

// What the chart's lists of flags are made by.
inline constexpr std::string_view kFlagsCommand = "__flags";

// Of the command with this name, hidden ones and aliases included.
[[nodiscard]] std::set<std::string> flag_names(const Command& root, std::string_view command);

}  // namespace stepdown
