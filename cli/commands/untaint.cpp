#include "cli/commands/commands.hpp"
#include "cli/flags/source.hpp"
#include "cli/output/output.hpp"
#include "controller/node_calls.hpp"
#include "controller/options.hpp"
#include "controller/store_calls.hpp"
#include "core/cluster/undo.hpp"
#include "core/runs/migration.hpp"
#include "io/codec/decode.hpp"
#include "io/codec/runs.hpp"
#include "io/edits/edits.hpp"
#include "io/edits/release_runs.hpp"
#include "io/kube/objects.hpp"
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
  const auto has_label = [&](const auto& entry) { return node.labels.contains(entry.first); };
  return node.undecodable || std::ranges::any_of(edit.labels, has_label) ||
         std::ranges::any_of(edit.taints, has_taint) || std::ranges::any_of(edit.annotations, has_annotation) ||
         node.annotations.contains(kCordonedAnnotation);
}

// In every namespace. Returns whether there was any.
bool delete_leases(const kube::Client& client, std::string_view name) {
  std::vector<Symbol> homes;
  client.list(kube::resources::kLeases.with_fields(fmt::format("metadata.name={}", name)),
              [&](Json lease) { homes.emplace_back(lease["metadata"]["namespace"].text()); });
  for (const Symbol& ns : homes) delete_lease(client, ns, name, {});
  return !homes.empty();
}

// The webhook would otherwise go on adding gates until the offer lapsed.
void withdraw_offers(const kube::Client& client) {
  // For the webhooks to hear of it, and for the pods that they were admitting to be stored.
  constexpr Duration kWithdrawalTime = 3s;
  if (delete_leases(client, kOfferLease)) sleep_for({}, kWithdrawalTime);
}

// See core/runs/migration.hpp.
void end_migration(const kube::Client& client, const All<Node>& nodes) {
  if (std::ranges::count(nodes, RunResources::None, &Node::run_resources) == std::ssize(nodes)) return;
  std::size_t requesting = 0;
  bool any_waits = false;
  client.list(kube::resources::kUnfinishedPods, [&](Json item) {
    const Pod pod = decode_pod_leniently(item);
    if (!pod.traits->anchor->requests_run_resources) return;
    ++requesting;
    any_waits = any_waits || pod.pending();
  });
  for (const NodePtr& node : nodes) {
    if (any_waits) set_run_resources(client, {node->name, RunResources::Unlimited}, {});
    if (requesting == 0 && node->run_resources != RunResources::None) set_run_resources(client, {node->name}, {});
  }
  if (requesting == 0) {
    delete_leases(client, kOldOfferLease);
    return;
  }
  print_line(
      fmt::format("Left {} on the nodes, for the sake of {} of release 0.2.0. Run this again later to take it away.",
                  kRunMillicores, counted(requesting, "pod")));
}

// Returns how many pods and nodes could not be changed. One step that fails stops no other.
std::size_t end_holding(const kube::Client& client, const All<Node>& nodes) {
  std::size_t failed = 0;
  const auto attempt = [&](const auto& step) {
    try {
      step();
    } catch (const kube::StatusError& error) {
      log::warn("{}", error.what());
      // A release that never held runs gives its uninstall hook no right to pods or Leases.
      failed += error.status != 403 || std::ranges::any_of(nodes, &Node::closed) ? 1 : 0;
    }
  };
  attempt([&] { withdraw_offers(client); });
  attempt([&] {
    const ReleasedRuns released = release_runs(client, [] { return true; }, {});
    for (const std::string& fault : released.faults) log::warn("{}", fault);
    failed += released.faults.size();
    if (released.nodes + released.pods > 0) {
      print_line(fmt::format("Opened {}, and let {} go.", counted(released.nodes, "closed node"),
                             counted(released.pods, "held run")));
    }
  });
  attempt([&] { end_migration(client, nodes); });
  return failed;
}

// Another autoscaler could otherwise never remove the node of an idle runner. Returns how many pods could not be
// changed.
std::size_t end_protection(const kube::Client& client) {
  Objects objects;
  try {
    client.list(kube::resources::kUnfinishedPods, [&](Json item) {
      Pod pod = decode_pod_leniently(item);
      if (pod.traits->protection == Protection::On || pod.work->engine == Engine::Arc)
        objects.pods.push_back(std::make_shared<const Pod>(std::move(pod)));
    });
    // These come last, so that a job which has just begun is seen.
    list_if_possible(client, kube::resource_of(kind_named("EphemeralRunner")), [&](Json item) {
      objects.runners.push_back(std::make_shared<const Runner>(decode_runner(item)));
    });
  } catch (const kube::StatusError& error) {
    log::warn("{}", error.what());
    return error.status == 403 ? 0 : 1;
  }
  std::size_t lifted = 0;
  std::size_t failed = 0;
  for (const SetProtection& lift : lift_lasting_protection(objects)) {
    try {
      set_protection(client, lift, {});
      ++lifted;
    } catch (const Error& error) {
      log::warn("{}", error.what());
      // The hook of a release that no longer steers may lack the right, which must not fail the uninstall.
      failed += is_refusal(error) ? 0 : 1;
    }
  }
  if (lifted > 0) print_line(fmt::format("Lifted the protection of {}.", counted(lifted, "pod")));
  return failed;
}

void untaint(const UntaintFlags& options) {
  const kube::Client client{cluster_config(options.source)};
  const auto rival = options.all && !options.beside_autoscaler ? live_autoscaler(client) : std::nullopt;
  if (rival) print_line(fmt::format("Leaving Cluster Autoscaler's taints alone: {}.", *rival), Colour::Yellow);
  const bool reopens = options.all && !rival;
  const SharedTaints shared = options.beside_autoscaler ? SharedTaints::Annotated : SharedTaints::All;

  std::size_t cleared = 0;
  std::size_t failed = 0;
  const All<Node> nodes = list_nodes(client, {}).nodes;
  for (const NodePtr& node : nodes) {
    NodeEdit edit = retaint_edit(node->name, taints_to_lift(*node, reopens ? shared : SharedTaints::None));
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
  failed += end_holding(client, nodes);
  failed += end_protection(client);
  if (failed > 0) throw Error("{} could not be made", counted(failed, "change"));
}

}  // namespace

Command untaint_command() {
  Command command{
      .name = "untaint",
      .summary = "Take stepdown's taints off every node, and let every held run go.",
      .details =
          "Stop or pause the controller first, or it puts them back. Idle runners also lose their protection from "
          "other autoscalers. Builds and busy runners keep it until they end.",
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
