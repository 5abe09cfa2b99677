#pragma once

// Input that is valid, but surely not what was meant. Each slip is one line, for a warning.

#include <set>
#include <string>
#include <vector>

#include "core/model/group_ranking.hpp"
#include "core/model/objects.hpp"

namespace stepdown {

[[nodiscard]] std::vector<std::string> dump_slips(const Objects& objects);
[[nodiscard]] std::vector<std::string> price_slips(const PriceTable& prices, const std::set<Symbol>& groups);

}  // namespace stepdown
