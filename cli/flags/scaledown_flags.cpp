#include "cli/flags/scaledown_flags.hpp"

#include "cli/flags/flag_types.hpp"
#include "controller/providers/common/syntax.hpp"

namespace stepdown {
namespace {

std::vector<DrainBand> parse_bands(const std::string& text) {
  std::vector<DrainBand> bands;
  for (const std::string_view entry : split(text, ',')) {
    const auto parts = split(entry, ':');
    if (parts.size() != 2) throw Error("expected PRIORITY:SECONDS, not \"{}\"", entry);
    DrainBand& band = bands.emplace_back(DrainBand{0, std::chrono::seconds{parse_count(parts[1], "the seconds")}});
    parse_value(std::string{parts[0]}, band.priority);
  }
  if (bands.empty()) throw Error("expected PRIORITY:SECONDS,...");
  std::ranges::sort(bands);
  return bands;
}

void add_verdict_flags(Command& command, ScaleDownPolicy& policy) {
  command.group = "Which nodes go";
  command.add("scale-down-enabled", policy.enabled, "Remove and retire nodes.");
  command.add("scale-down-unready-enabled", policy.unready_enabled, "Remove unready nodes too.");
  command.add("retire-nodes", policy.retire, "Steer new pods off the spare nodes that only builds hold.").default_text =
      "true with a provider";
  command.add("dismiss-idle-runners", policy.dismiss_idle_runners,
              "Ask Actions Runner Controller to take its idle runners off retiring nodes.");
  add_amount(command, "max-build-age", policy.drain.max_build_age,
             "An older build is overdue: it is kept, but its node is not counted on to empty; 0s is no limit.");
  add_amount(command, "min-nodes", policy.min_nodes, "Leave this many ready, managed nodes alone.");
  add_amount(command, "scale-down-utilization-threshold", policy.utilization_threshold,
             "A node with more of its cpu or memory requested is not drained.");
  add_amount(command, "scale-down-gpu-utilization-threshold", policy.gpu_utilization_threshold,
             "The same for a GPU node, of its GPUs.");
  command.add("ignore-daemonsets-utilization", policy.ignore_daemonsets_utilization, "Leave DaemonSet pods out of it.");
  command.add("ignore-mirror-pods-utilization", policy.ignore_mirror_pods_utilization, "Leave mirror pods out of it.");

  DrainPolicy& drain = policy.drain;
  command.add("skip-nodes-with-system-pods", drain.skip_system_pods,
              "Keep a node for a young kube-system pod that has no disruption budget.");
  add_amount(command, "blocking-system-pod-distruption-timeout", drain.system_pod_timeout,
             "The age at which such a pod stops being young.");
  command.add("skip-nodes-with-local-storage", drain.skip_local_storage,
              "Keep a node for a pod with a hostPath or emptyDir volume.");
  command.add("skip-nodes-with-custom-controller-pods", drain.skip_custom_controllers,
              "Keep a node for a pod whose controller is of an unknown kind, or gone.");
  add_amount(command, "min-replica-count", drain.min_replicas,
             "Keep a node for a pod of a ReplicaSet smaller than this.");
  add_keys(command, "scheduler-with-default-filters", drain.default_filter_schedulers,
           "A scheduler that rules out the same nodes as the default one, so that its pods may be moved.")
      .type = "NAME";
}

void add_timer_flags(Command& command, ScaleDownPolicy& policy) {
  command.group = "When they go";
  add_amount(command, "scale-down-unneeded-time", policy.unneeded_time, "How long a node is spare before it goes.");
  add_amount(command, "scale-down-unready-time", policy.unready_time,
             "The same for an unready node; also how long its builds, and any that cannot start, protect a node.");
  add_amount(command, "scale-down-linger-time", policy.removal.linger_time,
             "How long a node stays after its last build, so that the log can be read.");
  add_amount(command, "node-deletion-candidate-ttl", policy.timer_ttl,
             "After a restart, resume no timer that is older than this; 0s is no limit.");
  add_amount(command, "scale-down-delay-after-add", policy.delay_after_add,
             "Remove no node this soon after a scale-up.")
      .aliases = {"scale-down-delay"};
  add_amount(command, "scale-down-delay-after-delete", policy.delay_after_delete, "Nor this soon after a removal.");
  add_amount(command, "scale-down-delay-after-failure", policy.delay_after_failure,
             "Nor this soon after a failure to taint or delete a node.")
      .aliases = {"scale-down-trial-interval"};
  command.add("scale-down-delay-type-local", policy.delays_per_group, "Keep those three delays for each group apart.");
  add_amount(command, "max-scale-down-parallelism", policy.max_parallelism, "The most removals at once.");
  add_amount(command, "max-drain-parallelism", policy.max_drain_parallelism, "The most of them that evict pods.");
  add_amount(command, "max-empty-bulk-delete", policy.max_empty_parallelism, "The most of them that do not.")
      .default_text = "no limit";
  add_amount(command, "max-bulk-soft-taint-count", policy.max_soft_taints, "The most soft taints to set in one pass.");
}

void add_removal_flags(Command& command, RemovalPolicy& policy) {
  command.group = "How they go";
  command.add("cordon-node-before-terminating", policy.cordon, "Cordon a node as well as tainting it.");
  add_amount(command, "node-delete-delay-after-taint", policy.delay_after_taint,
             "How long to wait for pods that were already on their way.");
  add_amount(command, "max-pod-eviction-time", policy.eviction_time, "How long to repeat an eviction that is refused.");
  command
      .add({"max-graceful-termination-sec", "int", "600", "The longest grace period of an evicted pod; 0 is no limit.",
            [&policy](const std::string& text) {
              policy.bands = {{0, std::chrono::seconds{parse_count(text, "the seconds")}}};
            }})
      .aliases = {"max-grateful-termination-sec"};
  command.add({"drain-priority-config", "PRIORITY:SECONDS,...", "",
               "In its place: evict in bands, the lowest priority first, each with its longest grace period.",
               [&policy](const std::string& text) { policy.bands = parse_bands(text); }});
  command.add("daemonset-eviction-for-empty-nodes", policy.evict_daemons_if_empty,
              "Evict an empty node's DaemonSet pods.");
  command.add("daemonset-eviction-for-occupied-nodes", policy.evict_daemons_if_occupied,
              "And those of a drained node.");
  add_amount(command, "node-deletion-delay-timeout", policy.deletion_delay_timeout,
             "How long a delay-deletion annotation may hold a drained node.");
}

}  // namespace

void add_scale_down_flags(Command& command, ScaleDownPolicy& policy) {
  add_verdict_flags(command, policy);
  add_timer_flags(command, policy);
  add_removal_flags(command, policy.removal);
}

void settle_scale_down_flags(const Command& command, ScaleDownPolicy& policy) {
  if (was_given(command, "max-graceful-termination-sec") && was_given(command, "drain-priority-config")) {
    throw UsageError("--drain-priority-config cannot be used with --max-graceful-termination-sec");
  }
  // The old flag was the only limit on empty nodes.
  if (was_given(command, "max-empty-bulk-delete") && !was_given(command, "max-scale-down-parallelism")) {
    policy.max_parallelism = std::max(policy.max_parallelism, policy.max_empty_parallelism);
  }
}

}  // namespace stepdown
