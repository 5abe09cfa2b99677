#include "cli/flags/controller_flags.hpp"

#include "cli/flags/cluster_flags.hpp"
#include "cli/flags/flag_slips.hpp"
#include "cli/flags/flag_types.hpp"
#include "cli/flags/foreign_flags.hpp"
#include "cli/flags/replacement_flags.hpp"
#include "cli/flags/scaledown_flags.hpp"
#include "cli/flags/scaleup_flags.hpp"
#include "io/log/log.hpp"

namespace stepdown {
namespace {

// As client-go checks them.
void check_lease_times(const kube::LeaseOptions& lease) {
  if (lease.lease_duration <= lease.renew_deadline) {
    throw UsageError("--leader-elect-lease-duration ({}) must be longer than --leader-elect-renew-deadline ({})",
                     format_duration(lease.lease_duration), format_duration(lease.renew_deadline));
  }
  if (lease.retry_period <= 0s || lease.renew_deadline * 5 <= lease.retry_period * 6) {
    throw UsageError("--leader-elect-retry-period must be positive, and fit 1.2 times into the renew deadline ({})",
                     format_duration(lease.renew_deadline));
  }
}

}  // namespace

void ControllerFlags::add_to(Command& command) {
  command.add("kubernetes", server_, "The API server's URL, in place of the kubeconfig's.").type = "URL";
  command.add("namespace", namespace_, "Holds the Lease, the ConfigMaps and the pause annotation.");
  provider_.add_to(command);
  add_scale_down_flags(command, options_.policy.down);
  add_scale_up_flags(command, options_.policy.up);
  command.add("book-runs", options_.policy.book_runs, "Have each pipeline or runner book its room before it starts.")
      .default_text = "true with a provider";
  add_replacement_flags(command, options_.policy.replace);
  add_cluster_policy_flags(command, options_.policy.cluster);
  add_process_flags(command);
  add_foreign_flags(command);
  command.main_flags = {"cloud-provider",
                        "cloud-config",
                        "nodes",
                        "node-group-auto-discovery",
                        "node-selector",
                        "retire-nodes",
                        "min-nodes",
                        "scale-down-unneeded-time",
                        "scale-down-linger-time",
                        "max-build-age",
                        "max-node-age",
                        "headroom",
                        "expander",
                        "dry-run"};
  command.settle = [this](const Command& parsed) { settle(parsed); };
}

void ControllerFlags::add_process_flags(Command& command) {
  command.group = "The running controller";
  command.add("dry-run", options_.dry_run, "Decide and report, and write nothing to nodes or to the cloud.");
  add_address(command, "address", options_.address, "Where to serve the probes, /metrics and /status.");
  add_amount(command, "scan-interval", options_.policy.scan_interval, "The time between passes.");
  command.add("frequent-loops-enabled", options_.policy.frequent_loops,
              "Start a pass early when a pod turns unschedulable.");
  command.add("kube-client-qps", options_.rate_limit.per_second, "The most calls a second to the API server.");
  add_amount(command, "kube-client-burst", options_.rate_limit.burst, "How many may come at once.");
  command.add("leader-elect", options_.leader_elect, "Act only while holding a Lease.");
  command.add("leader-elect-resource-name", options_.lease.name, "Its name, for a controller that scales.");
  command.add({.name = "leader-elect-resource-lock",
               .set =
                   [](const std::string& lock) {
                     if (lock != "leases") throw Error("expected leases");
                   },
               .hidden = true});
  command.add("leader-elect-lease-duration", options_.lease.lease_duration,
              "How long others wait for a silent leader.");
  command.add("leader-elect-renew-deadline", options_.lease.renew_deadline,
              "How long a leader acts without a renewal.");
  command.add("leader-elect-retry-period", options_.lease.retry_period,
              "How often to renew, or to try for, the Lease.");
  command
      .add("ignore-cluster-autoscaler-lease", options_.ignore_autoscaler_lease,
           "Scale although another holds kube-system/cluster-autoscaler. Be sure that it scales none of these groups.")
      .default_text = "true for gke";
  command.add("write-status-configmap", options_.write_status, "Keep a summary in a ConfigMap.");
  command.add("status-config-map-name", options_.status_config_map, "Its name, for a controller that scales.");
  add_amount(command, "max-inactivity", options_.max_inactivity,
             "/health-check fails after this long with no pass begun.");
  add_amount(command, "max-failing-time", options_.max_failing_time, "And after this long with none completed.");
  command.add("emit-per-nodegroup-metrics", options_.per_group_metrics, "Export each group's size and health.");
  command.add("record-duplicated-events", options_.duplicate_events, "Write every repeat of an event.");
  command.add("verbose", verbose_, "Log routine events too.");
  add_logging_format(command);
}

void ControllerFlags::settle(const Command& command) {
  if (verbose_) log::set_level(log::Level::Debug);
  Policy& policy = options_.policy;
  check_scale_up_flags(policy.up);
  settle_scale_down_flags(command, policy.down);
  check_lease_times(options_.lease);
  for (const std::string& slip : flag_slips(policy)) log::warn("{}", slip);
  if (options_.policy.scan_interval <= 0s) throw UsageError("--scan-interval must be positive");
  if (namespace_.empty()) throw UsageError("--namespace must not be empty");

  policy.home_namespace = namespace_;
  policy.real_cloud = provider_.name() != "simulated";
  if (!was_given(command, "retire-nodes")) policy.down.retire = provider_.name() != "none";
  if (!was_given(command, "book-runs")) policy.book_runs = provider_.name() != "none";
  if (policy.book_runs && provider_.name() == "none" && !policy.down.retire) {
    throw UsageError("--book-runs needs --cloud-provider or --retire-nodes");
  }
  policy.store_profiles = !options_.dry_run;
  provider_.settle(command, options_);
}

kube::Config ControllerFlags::cluster() const {
  return kube::load_config({source.kubeconfig, source.context, server_});
}

}  // namespace stepdown
