#include "cli/commands/commands.hpp"

namespace stepdown {

Command explain_command() {
  Command explain{.name = "explain", .summary = "Say why a node stays, or where a pod fits."};
  for (const auto make : {
           explain_node_command,
           explain_pod_command,
           explain_pods_command,
       }) {
    explain.subcommands.push_back(make());
  }
  return explain;
}

}  // namespace stepdown
