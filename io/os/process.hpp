#pragma once

#include <map>
#include <stop_token>
#include <string>
#include <vector>

#include "core/model/time.hpp"

namespace stepdown {

struct Program {
  std::string command;  // looked up in PATH unless it has a slash
  std::vector<std::string> args;
  std::map<std::string, std::string> env;  // on top of ours
};

// Runs it with no input and our standard error, and returns what it printed.
// Throws Error if it cannot start, fails, prints over 1 MiB, outlasts the limit or is stopped.
[[nodiscard]] std::string output_of(const Program& program, Duration limit, const std::stop_token& stop);

}  // namespace stepdown
