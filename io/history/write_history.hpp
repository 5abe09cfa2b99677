#pragma once

// CSV that read_history reads back, and in which no name is a formula to a spreadsheet or a command to a terminal.

#include <cstddef>
#include <span>
#include <string>

#include "core/model/past_build.hpp"

namespace stepdown {

// A node, for as much of its life as the history covers.
struct PastNode {
  Symbol name;
  Time from;
  Duration duration{};
  Quantity cpu;  // allocatable
  Quantity memory;
  std::size_t builds = 0;  // that ran on it
};

// Arrivals are written as dates.
[[nodiscard]] std::string format_history(std::span<const PastBuild> builds);
[[nodiscard]] std::string format_nodes(std::span<const PastNode> nodes);

}  // namespace stepdown
