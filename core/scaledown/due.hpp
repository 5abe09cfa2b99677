#pragma once

// Which removals to start now.

#include <span>
#include <vector>

#include "core/cluster/cleanup.hpp"
#include "core/cluster/state.hpp"
#include "core/scaledown/memory.hpp"
#include "core/scaledown/verdict.hpp"

namespace stepdown {

// The unneeded nodes whose timers have run out, as far as cooldowns, parallelism and disruption budgets allow.
// Empty nodes come first. Only the nodes of a provider's groups can be removed.
[[nodiscard]] std::vector<RemovalOrder> due_removals(std::span<const NodeVerdict> verdicts, const ClusterState& cluster,
                                                     const All<DisruptionBudget>& budgets,
                                                     const ScaleDownMemory& memory, const ScaleDownPolicy& policy,
                                                     Time now);

// Appends what has no Node to `orders`, as far as the same limits on parallelism allow. What has just failed to go
// waits for --scale-down-delay-after-failure.
void add_cleanup_removals(std::vector<RemovalOrder>& orders, std::span<const CleanupCommand> commands,
                          const ScaleDownMemory& memory, const ScaleDownPolicy& policy, Time now);

struct Resumption {
  Time now;
  Time cloud_as_of;
  bool may_delete = true;
};

// The nodes that bear the marks of a removal that no one is carrying out. The cloud may already have been told to
// delete one, so its marks cannot simply be lifted: the removal resumes, and undoes itself if any pod is there.
[[nodiscard]] std::vector<RemovalOrder> abandoned_removals(const All<Node>& nodes, const ClusterState& cluster,
                                                           const ScaleDownMemory& memory, const ClusterPolicy& policy,
                                                           const Resumption& resumption);

}  // namespace stepdown
