#include "cli/flags/foreign_flags.hpp"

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

}  // namespace

void add_foreign_flags(Command& command) {
  constexpr auto kLogging = "the log is text on standard error, and --verbose adds to it";
  add_needless(command, Takes::Value, kLogging,
               {"v", "vmodule", "stderrthreshold", "log-backtrace-at", "log-dir", "log-file", "log-file-max-size",
                "log-flush-frequency", "logging-format", "log-json-info-buffer-size", "log-text-info-buffer-size"});
  std::ranges::find(command.flags, "v", &Flag::name)->letter = 'v';
  add_needless(command, Takes::Bool, kLogging,
               {"logtostderr", "alsologtostderr", "add-dir-header", "one-output", "skip-headers", "skip-log-headers",
                "log-json-split-stream", "log-text-split-stream"});
  add_needless(command, Takes::Bool, "there is no such endpoint, but see /status",
               {"profiling", "debugging-snapshot-enabled"});
  add_needless(
      command, Takes::Value, "every node and pod is judged in full on every pass",
      {"unremovable-node-recheck-timeout", "scale-down-simulation-timeout", "scale-down-non-empty-candidates-count",
       "scale-down-candidates-pool-ratio", "scale-down-candidates-pool-min-count", "max-nodegroup-binpacking-duration",
       "max-binpacking-time", "cluster-snapshot-parallelism", "predicate-parallelism"});
  add_needless(command, Takes::Value, "calls are made in the background, as they fall due",
               {"max-bulk-soft-taint-time", "node-deletion-batcher-interval", "gce-concurrent-refreshes",
                "gce-mig-instances-min-refresh-wait-time", "kube-api-content-type"});
  add_needless(command, Takes::Bool, "calls are made in the background, as they fall due",
               {"parallel-scale-up", "bulk-mig-instances-listing-enabled"});
  add_needless(command, Takes::Bool, "only the instance types in use are looked up", {"aws-use-static-instance-list"});

  for (const char* name :
       {"async-node-groups", "capacity-buffer-controller-enabled", "capacity-buffer-pod-injection-enabled",
        "dynamic-node-delete-delay-after-taint-enabled", "enable-dynamic-resource-allocation",
        "enable-proactive-scaleup", "enable-provisioning-requests", "force-delete-failed-nodes",
        "enable-csi-node-aware-scheduling", "scale-from-unschedulable"}) {
    const auto refuse = [](const std::string& text) {
      bool on = false;
      parse_value(text, on);
      if (on) throw Error("stepdown does not have this feature of Cluster Autoscaler");
    };
    command.add({.name = name, .set = refuse, .bare = true, .hidden = true});
  }
}

}  // namespace stepdown
