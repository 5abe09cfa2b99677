#pragma once

#include <string>
#include <vector>

#include "cli/flags/command.hpp"

namespace stepdown {

struct Invocation {
  Command* command;
  std::string path;  // the subcommands that lead to it, each after a space: " explain pod"
  bool wants_help = false;
  bool wants_all_flags = false;  // --help-all
};

// Picks the command and sets its flags, as Go's pflag would. Throws UsageError.
[[nodiscard]] Invocation parse_command_line(Command& root, std::vector<std::string> arguments);

}  // namespace stepdown
