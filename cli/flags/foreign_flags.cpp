#include "cli/flags/foreign_flags.hpp"

#include <algorithm>

#include "io/log/log.hpp"

namespace stepdown {
namespace {

enum class Takes : std::uint8_t { Value, Bool };

void add_needless(Command& command, Takes takes, std::string_view why, std::initializer_list<const char*> names) {
  for (const std::string name : names) {
    command.add({.name = name,
                 .set = [name, why](const std::string&) { log::warn("--{} has no effect: {}", name, why); },
                 .bare = takes == Takes::Bool,
                 .hidden = true});
  }
}

bool is_true(const std::string& text) {
  bool value = false;
  parse_value(text, value);
  return value;
}

// Each is accepted only if it is false or empty.
void add_refused(Command& command, Takes takes, std::initializer_list<const char*> names) {
  const auto refuse = [takes](const std::string& text) {
    const bool on = takes == Takes::Bool ? is_true(text) : !text.empty();
    if (on) throw Error("stepdown does not have this feature of Cluster Autoscaler");
  };
  for (const char* name : names) {
    command.add({.name = name, .set = refuse, .bare = takes == Takes::Bool, .hidden = true});
  }
}

void add_diagnostic_flags(Command& command) {
  constexpr auto kLogging = "the log goes to standard error, and only --verbose and --logging-format change it";
  add_needless(
      command, Takes::Value, kLogging,
      {"v", "vmodule", "stderrthreshold", "alsologtostderrthreshold", "log-backtrace-at", "log-dir", "log-file",
       "log-file-max-size", "log-flush-frequency", "log-json-info-buffer-size", "log-text-info-buffer-size"});
  std::ranges::find(command.flags, "v", &Flag::name)->letter = 'v';
  add_needless(command, Takes::Bool, kLogging,
               {"logtostderr", "alsologtostderr", "legacy-stderr-threshold-behavior", "add-dir-header", "one-output",
                "skip-headers", "skip-log-headers", "log-json-split-stream", "log-text-split-stream"});
  add_needless(command, Takes::Bool, "there is no such endpoint or metric, but see /status",
               {"profiling", "debugging-snapshot-enabled", "node-removal-latency-tracking-enabled",
                "max-node-skip-eval-time-tracker-enabled"});
}

void add_work_saving_flags(Command& command) {
  constexpr auto kInFull = "every node, group and pod is judged in full on every pass";
  add_needless(
      command, Takes::Value, kInFull,
      {"unremovable-node-recheck-timeout", "scale-down-simulation-timeout", "scale-down-non-empty-candidates-count",
       "scale-down-candidates-pool-ratio", "scale-down-candidates-pool-min-count", "max-nodegroup-binpacking-duration",
       "max-binpacking-time", "cluster-snapshot-parallelism", "predicate-parallelism", "salvo-scale-up-budget"});
  add_needless(command, Takes::Bool, kInFull,
               {"salvo-scale-up", "fastpath-binpacking-enabled", "scaleup-simulation-for-skipped-node-groups-enabled"});
  constexpr auto kInBackground = "calls are made in the background, as they fall due";
  add_needless(command, Takes::Value, kInBackground,
               {"max-bulk-soft-taint-time", "node-deletion-batcher-interval", "gce-concurrent-refreshes",
                "gce-mig-instances-min-refresh-wait-time", "kube-api-content-type"});
  add_needless(command, Takes::Bool, kInBackground, {"parallel-scale-up", "bulk-mig-instances-listing-enabled"});
  add_needless(command, Takes::Bool, "only the instance types in use are looked up", {"aws-use-static-instance-list"});
}

void add_other_needless_flags(Command& command) {
  const auto add = [&](const char* name, std::string_view why) { add_needless(command, Takes::Value, why, {name}); };
  add("leader-elect-resource-namespace", "as in Cluster Autoscaler, the Lease is in --namespace");
  add("feature-gates", "stepdown has no gates, and goes by the fields that objects have");
  add("max-startup-time", "/health-check goes by --max-inactivity and --max-failing-time from the start");
  add("user-agent", "stepdown calls under its own name");
  add_needless(command, Takes::Value, "stepdown manages no load balancers",
               {"cloud-provider-gce-lb-src-cidrs", "cloud-provider-gce-l7lb-src-cidrs"});

  // Cluster Autoscaler has this locked on, so people pass it whether they use claims or not.
  const auto warn_of_claims = [](const std::string& text) {
    if (!is_true(text)) return;
    log::warn("--enable-dynamic-resource-allocation has no effect: a pod with resource claims gets no new node");
  };
  command.add({.name = "enable-dynamic-resource-allocation", .set = warn_of_claims, .bare = true, .hidden = true});
}

void add_missing_feature_flags(Command& command) {
  add_refused(command, Takes::Bool,
              {"async-node-groups", "capacity-quotas-enabled", "dynamic-node-delete-delay-after-taint-enabled",
               "enable-proactive-scaleup", "enable-provisioning-requests", "force-delete-failed-nodes",
               "enable-csi-node-aware-scheduling", "scale-from-unschedulable"});
  add_refused(command, Takes::Value, {"scheduler-config-file", "allowed-scheduler-names"});
  add_needless(command, Takes::Bool, "stepdown reads CapacityBuffers itself, and writes no status to them",
               {"capacity-buffer-controller-enabled"});

  constexpr auto kMissing = "it tunes a feature that stepdown does not have";
  add_needless(
      command, Takes::Value, kMissing,
      {"grpc-expander-cert", "grpc-expander-url", "pod-injection-limit", "provisioning-request-initial-backoff-time",
       "provisioning-request-max-backoff-time", "provisioning-request-max-backoff-cache-size",
       "check-capacity-processor-instance", "check-capacity-provisioning-request-max-batch-size",
       "check-capacity-provisioning-request-batch-timebox"});
  add_needless(command, Takes::Bool, kMissing,
               {"check-capacity-batch-processing", "capacity-buffer-pod-dry-run-enabled"});
}

}  // namespace

void add_foreign_flags(Command& command) {
  add_diagnostic_flags(command);
  add_work_saving_flags(command);
  add_other_needless_flags(command);
  add_missing_feature_flags(command);
}

}  // namespace stepdown
