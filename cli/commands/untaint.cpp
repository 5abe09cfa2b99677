#include "cli/commands/commands.hpp"
#include "cli/flags/source.hpp"
#include "cli/output/output.hpp"
#include "controller/node_calls.hpp"
#include "controller/options.hpp"
#include "core/cluster/marks.hpp"
#include "io/codec/decode.hpp"
#include "io/os/clock.hpp"

namespace stepdown {
namespace {

struct UntaintFlags {
  Source source;
  bool all = false;
};

// Whoever keeps renewing Cluster Autoscaler's Lease may be in the middle of a removal.
std::optional<std::string> live_autoscaler(const kube::Client& client) {
  const kube::LeaseOptions lease{.ns = "kube-system", .name = kAutoscalerLease, .identity = kube::unique_identity()};
  const kube::LeaseObserver observer{client, lease};
  const auto start = Steady::now();
  while (observer.rival() && since(start) < lease.lease_duration + 2 * lease.retry_period) sleep_for({}, 100ms);
  return observer.rival();
}

void untaint(const UntaintFlags& options) {
  const kube::Client client{cluster_config(options.source)};
  NodeEdit edit{{{kRetiringTaint}}, Cordon::Leave};
  const auto rival = options.all ? live_autoscaler(client) : std::nullopt;
  if (rival) print_line(fmt::format("Leaving Cluster Autoscaler's taints alone: {}.", *rival), Colour::Yellow);
  if (options.all && !rival) edit = {{{kRetiringTaint}, {kSoftTaint}, {kDeletionTaint}}, Cordon::LiftOurs};

  std::vector<Symbol> marked;
  client.list(kube::resources::kNodes, [&](Json item) {
    const Node node = decode_node(item);
    const auto bears = [&](const TaintChange& change) { return node.find_taint(change.key) != nullptr; };
    if (std::ranges::any_of(edit.taints, bears) || node.annotations.contains(kCordonedAnnotation)) {
      marked.push_back(node.name);
    }
  });
  std::size_t cleared = 0;
  for (const Symbol& node : marked) cleared += edit_node(client, node, edit, {}) ? 1 : 0;
  print_line(fmt::format("Cleared {}.", counted(cleared, "node")));
}

}  // namespace

Command untaint_command() {
  Command command{.name = "untaint",
                  .summary = "Take stepdown's taints off every node.",
                  .details = "Stop or pause the controller first, or it puts them back.",
                  .examples = {"untaint", "untaint --all"}};
  auto& options = command.keep<UntaintFlags>();
  add_cluster_flags(command, options.source);
  command.add("all", options.all,
              "Also what a controller that scales leaves: its cordons, and the two taints that it shares with Cluster "
              "Autoscaler. Those stay while someone holds Cluster Autoscaler's Lease.");
  command.run = [&options] { untaint(options); };
  return command;
}

}  // namespace stepdown
