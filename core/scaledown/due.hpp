#pragma once

// Which removals to start now.

#include <span>
#include <vector>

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

// The nodes that bear the marks of a removal that no one is carrying out. The cloud may already have been told to
// delete one, so its marks cannot simply be lifted: the removal resumes, and undoes itself if any pod is there.
// Marks that were lifted after `seen_by` may just not have left the cache yet.
[[nodiscard]] std::vector<RemovalOrder> abandoned_removals(const All<Node>& nodes, const ClusterState& cluster,
                                                           const ScaleDownMemory& memory, Time seen_by);

}  // namespace stepdown
