#pragma once

// The settings of scale-down. Defaults are Cluster Autoscaler's.

#include <vector>

#include "core/model/symbol.hpp"
#include "core/model/time.hpp"

namespace stepdown {

// Which pods may be evicted.
struct DrainPolicy {
  bool skip_system_pods = true;
  bool skip_local_storage = true;
  bool skip_custom_controllers = true;
  Duration system_pod_timeout = 1h;
  std::int32_t min_replicas = 0;
  bool owners_at_hand = true;  // false for files, where a missing owner proves nothing
  std::vector<Symbol> default_filter_schedulers;
  Duration max_build_age = 24h;  // zero: no limit
};

// Pods of this priority and above, up to the next band, are evicted together.
struct DrainBand {
  std::int32_t priority = 0;
  Duration max_grace{};  // zero: no cap
  auto operator<=>(const DrainBand&) const = default;
};

// How one node is taken away.
struct RemovalPolicy {
  bool cordon = true;
  Duration delay_after_taint = 5s;
  Duration eviction_time = 2min;
  std::vector<DrainBand> bands{{0, 10min}};  // lowest first
  bool evict_daemons_if_empty = false;
  bool evict_daemons_if_occupied = true;
  Duration deletion_delay_timeout = 2min;
  Duration linger_time = 1min;  // after a node's last build
  Duration recheck_interval = 5s;
  Duration max_recheck_age = 15s;  // of the one that a delete rests on
};

struct ScaleDownPolicy {
  bool enabled = true;
  bool unready_enabled = true;
  bool retire = false;
  bool dismiss_idle_runners = true;
  int min_nodes = 0;

  double utilization_threshold = 0.5;
  double gpu_utilization_threshold = 0.5;
  bool ignore_daemonsets_utilization = false;
  bool ignore_mirror_pods_utilization = false;

  Duration unneeded_time = 10min;
  Duration unready_time = 20min;
  Duration timer_ttl{};  // a taint older than this does not restore its timer; zero: any does

  Duration delay_after_add = 10min;
  Duration delay_after_delete{};
  Duration delay_after_failure = 3min;
  bool delays_per_group = false;

  int max_parallelism = 10;
  int max_drain_parallelism = 1;
  int max_empty_parallelism = INT32_MAX;
  int max_soft_taints = 10;  // changed in one pass

  DrainPolicy drain;
  RemovalPolicy removal;
};

}  // namespace stepdown
