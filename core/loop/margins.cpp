#include "core/loop/margins.hpp"

#include <algorithm>

namespace stepdown {

Policy with_margins(Policy policy) {
  const auto three_scans_or = [&](Duration floor) { return std::max(3 * policy.scan_interval, floor); };
  policy.max_view_age = three_scans_or(3min);
  policy.cluster.max_observation_gap = three_scans_or(3min);
  policy.cluster.view_lag = three_scans_or(policy.real_cloud ? 30s : 2s);
  // Longer than any provider spends on one command, with its retries.
  policy.cluster.deletion_settle_time = three_scans_or(policy.real_cloud ? 5min : 20s);
  policy.cluster.idle_group_time = policy.down.unneeded_time;
  policy.down.removal.recheck_interval = std::min<Duration>(5s, policy.scan_interval);
  return policy;
}

}  // namespace stepdown
