#include "cli/flags/controller_flags.hpp"

#include <ranges>
#include <set>

#include "cli/flags/cluster_flags.hpp"
#include "cli/flags/flag_types.hpp"
#include "cli/flags/flag_warnings.hpp"
#include "cli/flags/foreign_flags.hpp"
#include "cli/flags/headroom_flags.hpp"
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
  namespace_flag_ = &command.add("namespace", namespace_, "Holds the Lease, the ConfigMaps and the pause annotation.");
  provider_.add_to(command);
  const std::size_t first_deciding = command.flags.size();
  add_scale_down_flags(command, options_.policy.down);
  add_scale_up_flags(command, options_.policy.up);
  command.add("book-runs", options_.policy.book_runs, "Have each pipeline or runner book its room before it starts.")
      .default_text = "true with a provider or --retire-nodes";
  command.add("pack-builds", options_.policy.pack_builds,
              "With --retire-nodes: have new builds prefer the nodes with the most work left.");
  add_replacement_flags(command, options_.policy.replace);
  add_cluster_policy_flags(command, options_.policy.cluster);
  add_headroom_flags(command, options_.policy.headroom);
  for (Flag& flag : command.flags | std::views::drop(first_deciding)) {
    if (flag.type != "FILE") deciding_.push_back(&flag);
  }
  add_process_flags(command);
  deciding_.push_back(&*std::ranges::find(command.flags, "scan-interval", &Flag::name));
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
                        "max-node-age",
                        "headroom",
                        "expander",
                        "dry-run"};
  command.settle = [this](const Command& parsed) { settle(parsed); };
}

void ControllerFlags::add_process_flags(Command& command) {
  command.group = "The running controller";
  command.add("dry-run", options_.dry_run,
              "Decide and report. Change no node, but to undo what an earlier controller here left.");
  add_address(command, "address", options_.address, "Where to serve the probes, /metrics and /status.");
  add_amount(command, "scan-interval", options_.policy.scan_interval, "The time between passes.");
  command.add("frequent-loops-enabled", options_.policy.frequent_loops,
              "Start a pass early when a pod that a new node could help turns unschedulable.");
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

void ControllerFlags::follow(const RunningController& controller, const std::optional<PriceTable>& prices) {
  std::set<const Flag*> given_here;
  for (const Flag* flag : deciding_) {
    if (flag->given) given_here.insert(flag);
  }
  for (const std::string& text : controller.flags) {
    const std::size_t equals = text.find('=');
    const std::string name = text.substr(0, equals);
    const auto flag = std::ranges::find_if(deciding_, [&](const Flag* each) { return "--" + each->name == name; });
    if (flag == deciding_.end() || equals == std::string::npos) {
      log::warn("passed over the controller's {}, which this program does not take from it", name);
    } else if (!given_here.contains(*flag)) {
      (*flag)->give(text.substr(equals + 1));
    }
  }
  namespace_ = controller.ns;
  follows_a_provider_ = controller.has_provider;
  ScaleUpPolicy& up = options_.policy.up;
  if (!up.prices) up.prices = prices;
  // The prices are saved with the groups. Without those nothing is bought, and no expander is asked.
  if (!up.prices && provider_.name() == "none") std::erase(up.expanders, Expander::Price);
}

void ControllerFlags::settle(const Command& command) {
  if (verbose_) log::set_level(log::Level::Debug);
  Policy& policy = options_.policy;
  check_scale_up_flags(policy.up);
  settle_scale_down_flags(command, policy.down);
  check_lease_times(options_.lease);
  for (const std::string& warning : flag_warnings(policy)) log::warn("{}", warning);
  if (options_.policy.scan_interval <= 0s) throw UsageError("--scan-interval must be positive");
  if (namespace_.empty()) throw UsageError("--namespace must not be empty");

  policy.home_namespace = namespace_;
  policy.real_cloud = provider_.name() != "simulated";
  const bool has_provider = provider_.name() != "none" || follows_a_provider_;
  if (!was_given(command, "retire-nodes")) policy.down.retire = has_provider;
  if (!was_given(command, "book-runs")) policy.book_runs = has_provider || policy.down.retire;
  if (policy.book_runs && !has_provider && !policy.down.retire) {
    throw UsageError("--book-runs needs --cloud-provider or --retire-nodes");
  }
  policy.store_profiles = !options_.dry_run;
  for (const Flag* flag : deciding_) {
    for (const std::string& value : flag->values) options_.decision_flags.push_back("--" + flag->name + "=" + value);
  }
  provider_.settle(command, options_);
}

kube::Config ControllerFlags::cluster() const {
  return kube::load_config({source.kubeconfig, source.context, server_});
}

}  // namespace stepdown
