#pragma once

#include <string_view>

#include "core/model/group_ranking.hpp"

namespace stepdown {

// Where the priority expander's settings are, in the controller's namespace.
inline constexpr std::string_view kPrioritiesConfigMap = "cluster-autoscaler-priority-expander";
inline constexpr std::string_view kPrioritiesKey = "priorities";

// Both read YAML, and throw an Error that names the entry at fault.
[[nodiscard]] GroupPriorities parse_group_priorities(std::string_view yaml);
[[nodiscard]] PriceTable parse_price_table(std::string_view yaml);

}  // namespace stepdown
