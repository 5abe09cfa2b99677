#pragma once

#include <vector>

#include "core/cluster/limits.hpp"
#include "core/model/selector.hpp"

namespace stepdown {

// The settings that both directions of scaling share. Defaults are Cluster Autoscaler's.
struct ClusterPolicy {
  Selector node_selector;  // the nodes that we may remove or retire
  ResourceLimits limits;
  std::vector<Symbol> startup_taints;
  std::vector<Symbol> startup_taint_prefixes;
  std::int32_t expendable_priority_cutoff = -10;

  int ok_unready_count = 3;
  double max_unready_percentage = 45;
  Duration provision_time = 15min;
  Duration startup_time = 15min;              // from a Node's registering to its taking pods
  std::optional<Duration> unregistered_time;  // absent: the provision time
  bool force_delete_unregistered = false;
  Duration initial_backoff = 5min;
  Duration max_backoff = 30min;
  Duration backoff_reset = 3h;

  // A command that makes one pass has seen nothing for itself, and goes by what the objects say.
  bool trusts_timestamps = false;

  // The rest are derived from other settings: see core/loop/margins.hpp.

  // How long a view that calls itself current may still lack one of our writes.
  Duration view_lag = 30s;
  // How long a delete that got no answer may still take effect.
  Duration deletion_settle_time = 5min;
  // Between two passes. After a longer one we cannot say what a node was like meanwhile.
  Duration max_observation_gap = 3min;
  // How long an auto-provisioned group stays empty before it is deleted.
  Duration idle_group_time = 10min;
};

}  // namespace stepdown
