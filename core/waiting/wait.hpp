#pragma once

// Why each pending pod waits. Metric labels, the log and the command line's text all derive from these values.

#include <string_view>
#include <vector>

#include "core/cluster/state.hpp"
#include "core/runs/plan.hpp"
#include "core/scaleup/plan.hpp"

namespace stepdown {

enum class WaitCause : std::uint8_t {
  Scheduler,  // it is the scheduler's turn
  Boot,
  GroupFull,
  Backoff,
  Quota,  // the cloud's, or a limit on the whole cluster
  Pinned,
  NoRoom,  // and no group of ours would help
  Gated,
  Placing,        // its run is held for the moment that it takes to keep its room
  ResourceQuota,  // its run is held until its namespace has the quota for it
  Halted,         // no group grows now
};

[[nodiscard]] std::string_view name_of(WaitCause cause);
// What an operator can do about it. Empty where that depends on the filters that the pod fails.
[[nodiscard]] std::string_view cure(WaitCause cause);

struct WaitReason {
  WaitCause cause = WaitCause::Scheduler;
  Symbol group;    // the one that it waits for, if any
  Symbol message;  // a clause in lower case
};

struct Wait {
  const Pod* pod = nullptr;
  WaitReason reason;

  [[nodiscard]] Duration length(Time now) const { return std::max<Duration>(now - pod->created, 0s); }
};

[[nodiscard]] WaitReason wait_reason(const Unmet& unmet, const ClusterState& cluster);

// One for each pending pod, oldest first. While the provider's view is stale the plan is not carried out.
[[nodiscard]] std::vector<Wait> explain_waits(const All<Pod>& pods, const RunsPlan& runs, const ScaleUpPlan& plan,
                                              const ClusterState& cluster, const ClusterPolicy& policy, bool stale);

}  // namespace stepdown
