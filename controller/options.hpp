#pragma once

#include <functional>
#include <memory>
#include <string>

#include "controller/providers/api/provider.hpp"
#include "controller/reporting/options.hpp"
#include "core/loop/loop.hpp"
#include "io/kube/client.hpp"
#include "io/kube/election.hpp"
#include "io/net/url.hpp"

namespace stepdown {

inline constexpr auto kAutoscalerLease = "cluster-autoscaler";
inline constexpr auto kAutoscalerStatus = "cluster-autoscaler-status";

// The provider asks `may_write` before each write.
using ProviderMaker = std::function<std::unique_ptr<Provider>(const kube::Client&, std::function<bool()> may_write)>;

struct ControllerOptions {
  Policy policy;
  ProviderMaker make_provider;  // empty without a provider
  bool dry_run = false;

  net::Address address{"", 8085};
  kube::RateLimit rate_limit;
  Duration max_inactivity = 10min;
  Duration max_failing_time = 15min;

  bool leader_elect = true;
  kube::LeaseOptions lease{.name = kAutoscalerLease};
  bool ignore_autoscaler_lease = false;  // whoever holds it in kube-system scales none of our groups
  bool write_status = true;
  std::string status_config_map = kAutoscalerStatus;
  bool per_group_metrics = false;
  bool duplicate_events = false;
  std::vector<std::string> decision_flags;  // as they were given, for `plan` and `explain` to take over

  [[nodiscard]] ControllerRole role() const {
    if (dry_run) return ControllerRole::Observe;
    if (make_provider) return ControllerRole::Scale;
    return policy.down.retire ? ControllerRole::Steer : ControllerRole::Observe;
  }

  // Only a controller that scales goes by Cluster Autoscaler's names, so that any other can run beside it.
  [[nodiscard]] std::string lease_name() const {
    if (role() != ControllerRole::Scale) return "stepdown-controller";
    return beside_autoscaler() && lease.name == kAutoscalerLease ? "stepdown-autoscaler" : lease.name;
  }
  [[nodiscard]] std::string status_name() const {
    if (role() != ControllerRole::Scale) return "stepdown-status";
    return beside_autoscaler() && status_config_map == kAutoscalerStatus ? "stepdown-autoscaler-status"
                                                                         : status_config_map;
  }
  // Another autoscaler keeps running, and has those names in our namespace.
  [[nodiscard]] bool beside_autoscaler() const {
    return ignore_autoscaler_lease && policy.home_namespace == "kube-system";
  }
  [[nodiscard]] ReportingOptions reporting() const {
    return {.role = role(),
            .dry_run = dry_run,
            .component = role() == ControllerRole::Scale ? "cluster-autoscaler" : "stepdown",
            .status = {"ConfigMap", policy.home_namespace.str(), status_name()},
            .write_status = write_status,
            .per_group_metrics = per_group_metrics,
            .duplicate_events = duplicate_events,
            .max_nodes_total = policy.up.max_nodes_total,
            .rate_limit = rate_limit,
            .scan_interval = policy.scan_interval,
            .prices = policy.up.prices,
            .decision_flags = decision_flags};
  }
};

}  // namespace stepdown
