#include "cli/commands/commands.hpp"
#include "cli/flags/running_controller.hpp"
#include "cli/flags/source.hpp"
#include "cli/output/output.hpp"
#include "cli/output/overview_text.hpp"
#include "io/os/clock.hpp"

namespace stepdown {
namespace {

struct StatusFlags {
  Source source;
  std::string ns;
  Format format = Format::Table;
};

RunningController find_or_fail(const StatusFlags& flags, Time now) {
  try {
    auto found = find_running_controller(kube::Client{cluster_config(flags.source)}, flags.ns, now);
    if (found) return std::move(*found);
  } catch (const kube::StatusError& error) {
    if (error.status != 403 || !flags.ns.empty()) throw;
    throw Error("{}; name the controller's namespace with -n", error.what());
  }
  throw Error("found no controller {}: none has led there, or it has --write-status-configmap=false",
              flags.ns.empty() ? "in any namespace" : "in the namespace " + flags.ns);
}

void show_status(const StatusFlags& flags) {
  const Time now = wall_now();
  const RunningController controller = find_or_fail(flags, now);
  if (flags.format == Format::Json) {
    print_json_text(controller.overview + "\n");
  } else {
    print_overview(controller, now);
  }
  if (!controller.alive) {
    throw Error("the controller has been silent for {}, so this is out of date",
                format_age(now - controller.heard_from));
  }
}

}  // namespace

Command status_command() {
  Command command{.name = "status",
                  .summary = "Show what the running controller is doing: groups, spare nodes, who waits and why.",
                  .details = "It reads the status ConfigMap that the leader keeps.",
                  .examples = {"status", "status -n stepdown -o yaml"}};
  auto& flags = command.keep<StatusFlags>();
  Flag& ns = command.add("namespace", flags.ns, "The controller's.");
  ns.letter = 'n';
  ns.default_text = "any";
  add_cluster_flags(command, flags.source);
  add_output_flag(command, flags.format);
  command.run = [&flags] { show_status(flags); };
  return command;
}

}  // namespace stepdown
