#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace stepdown {

using Pair = std::pair<std::string, std::string>;

// "a=1,b" is {a, 1} and {b, ""}.
[[nodiscard]] std::vector<Pair> split_pairs(std::string_view text, char separator = ',');

}  // namespace stepdown
