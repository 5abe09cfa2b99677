#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/model/time.hpp"
#include "core/schedule/schedule.hpp"

namespace stepdown {

// How many of a group's nodes may be replaced at once.
struct ReplacementLimit {
  int amount = 10;
  bool is_percentage = true;

  // "3" or "10%". Throws Error.
  [[nodiscard]] static ReplacementLimit parse(std::string_view text);
  [[nodiscard]] std::string str() const;
  [[nodiscard]] int of(int nodes) const;
};

struct ReplacementPolicy {
  Duration max_node_age{};  // zero: no limit
  bool replace_drifted = false;
  ReplacementLimit limit;
  std::vector<Schedule> not_during;  // no replacement for age or drift begins in these hours
};

}  // namespace stepdown
