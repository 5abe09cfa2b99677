#include "cli/commands/commands.hpp"
#include "cli/flags/source.hpp"
#include "cli/output/output.hpp"
#include "controller/node_calls.hpp"
#include "controller/options.hpp"
#include "controller/run_calls.hpp"
#include "core/cluster/marks.hpp"
#include "io/log/log.hpp"
#include "io/os/clock.hpp"

namespace stepdown {
namespace {

struct UntaintFlags {
  Source source;
  bool all = false;
  bool force = false;
  bool beside_autoscaler = false;
};

// Whoever keeps renewing Cluster Autoscaler's Lease may be in the middle of a removal.
std::optional<std::string> live_autoscaler(const kube::Client& client) {
  const kube::LeaseOptions lease{.ns = "kube-system", .name = kAutoscalerLease, .identity = kube::unique_identity()};
  const kube::LeaseObserver observer{client, lease};
  const auto start = Steady::now();
  while (observer.rival() && since(start) < lease.lease_duration + 2 * lease.retry_period) sleep_for({}, 100ms);
  return observer.rival();
}

bool bears_marks(const Node& node, const NodeEdit& edit) {
  const auto has_taint = [&](const TaintChange& change) { return node.find_taint(change.key) != nullptr; };
  const auto has_annotation = [&](const auto& entry) { return node.annotations.contains(entry.first); };
  return node.undecodable || std::ranges::any_of(edit.taints, has_taint) ||
         std::ranges::any_of(edit.annotations, has_annotation) || node.annotations.contains(kCordonedAnnotation);
}

// Beside another autoscaler, the taints that we share with it are ours only where our annotations say so.
std::vector<TaintChange> taints_to_lift(const Node& node, bool reopens, bool beside_autoscaler) {
  std::vector<TaintChange> taints{{kRetiringTaint}, {kReplacingTaint}};
  if (!reopens) return taints;
  const auto is_ours = [&](const Symbol& annotation) {
    return !beside_autoscaler || node.annotations.contains(annotation);
  };
  if (is_ours(kSoftTaintedAnnotation)) taints.push_back({kSoftTaint});
  if (is_ours(kRemovalAnnotation)) taints.push_back({kDeletionTaint});
  return taints;
}

void untaint(const UntaintFlags& options) {
  const kube::Client client{cluster_config(options.source)};
  const auto rival = options.all && !options.beside_autoscaler ? live_autoscaler(client) : std::nullopt;
  if (rival) print_line(fmt::format("Leaving Cluster Autoscaler's taints alone: {}.", *rival), Colour::Yellow);
  const bool reopens = options.all && !rival;

  std::size_t cleared = 0;
  std::size_t failed = 0;
  const All<Node> nodes = list_nodes(client, {}).nodes;
  for (const NodePtr& node : nodes) {
    NodeEdit edit = retaint_edit(node->name, taints_to_lift(*node, reopens, options.beside_autoscaler));
    edit.cordon = reopens ? Cordon::LiftOurs : Cordon::Leave;
    if (!bears_marks(*node, edit)) continue;
    if (reopens && is_marked_deleting(*node) && !options.force) {
      print_line(fmt::format("Leaving {} closed: the cloud may be deleting it. If it is still there in ten minutes, "
                             "run this again with --force.",
                             node->name),
                 Colour::Yellow);
      continue;
    }
    try {
      cleared += edit_node(client, edit, {}) ? 1 : 0;
    } catch (const Error& error) {
      log::warn("{}", error.what());
      ++failed;
    }
  }
  print_line(fmt::format("Cleared {}.", counted(cleared, "node")));
  if (const std::size_t waiting = end_booking(client, nodes); waiting > 0) {
    print_line(
        fmt::format("Left the nodes unlimited room for runs, for the sake of {} that had booked some. Run this "
                    "again later to take it away.",
                    counted(waiting, "waiting pod")));
  }
  if (failed > 0) throw Error("{} could not be cleared", counted(failed, "node"));
}

}  // namespace

Command untaint_command() {
  Command command{.name = "untaint",
                  .summary = "Take stepdown's taints, and its room for runs, off every node.",
                  .details = "Stop or pause the controller first, or it puts them back.",
                  .examples = {"untaint", "untaint --all"}};
  auto& options = command.keep<UntaintFlags>();
  add_cluster_flags(command, options.source);
  command.add("all", options.all,
              "Also what a controller that scales leaves: its cordons, and the two taints that it shares with Cluster "
              "Autoscaler. Those stay while someone holds Cluster Autoscaler's Lease.");
  command.add("force", options.force, "With --all, reopen even a node that the cloud may be deleting.");
  command.add("ignore-cluster-autoscaler-lease", options.beside_autoscaler,
              "With --all, go ahead although that Lease is held, as it always is on GKE, and lift only the taints that "
              "are annotated as ours.");
  command.run = [&options] { untaint(options); };
  return command;
}

}  // namespace stepdown
