#include "cli/commands/commands.hpp"

namespace stepdown {

Command version_command() {
  return {.name = "version", .summary = "Print the version.", .examples = {"version"}, .run = [] {
            fmt::print("stepdown {}\n", STEPDOWN_VERSION);
          }};
}

}  // namespace stepdown
