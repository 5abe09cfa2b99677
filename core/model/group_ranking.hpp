#pragma once

// What a user tells the expanders about node groups.

#include <cstdint>
#include <functional>
#include <map>
#include <string_view>
#include <vector>

#include "core/model/symbol_map.hpp"

namespace stepdown {

// A group has the highest priority whose pattern matches its name.
struct GroupPriority {
  std::int64_t priority = 0;
  std::function<bool(std::string_view group)> matches;
};

using GroupPriorities = std::vector<GroupPriority>;

// By the hour, in any one currency. A node costs what its group does, else its machine type, else its resources.
struct PriceTable {
  double core = 0;
  double gibibyte = 0;
  double gpu = 0;
  std::map<Symbol, double> machine_types;
  std::map<Symbol, double> groups;
};

}  // namespace stepdown
