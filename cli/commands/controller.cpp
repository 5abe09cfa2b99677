#include "controller/controller.hpp"

#include <malloc.h>

#include "cli/commands/commands.hpp"
#include "cli/flags/controller_flags.hpp"
#include "io/os/signals.hpp"

namespace stepdown {

Command controller_command() {
  Command command{.name = "controller",
                  .summary = "Track nodes, and add and remove them without ever killing a build.",
                  .details =
                      "With no provider it only observes, or with --retire-nodes steers pods off spare nodes. "
                      "It takes Cluster Autoscaler's flags.",
                  .examples = {"controller", "controller --retire-nodes --node-selector=pool=ci --min-nodes=2",
                               "controller --cloud-provider=clusterapi --dry-run"}};
  auto& flags = command.keep<ControllerFlags>();
  add_cluster_flags(command, flags.source);
  flags.add_to(command);
  command.run = [&flags] {
    mallopt(M_ARENA_MAX, 1);  // so that a pass can use the memory that listing has freed
    const Termination termination;
    run_controller(flags.cluster(), flags.options(), termination.token());
  };
  return command;
}

}  // namespace stepdown
