#pragma once

#include <span>
#include <vector>

#include "core/fit/ledger.hpp"
#include "core/scaleup/plan.hpp"

namespace stepdown {

// The pinned builds that will fit once other builds have ended. One that never will would hold up retiring for good.
[[nodiscard]] std::vector<const Pod*> builds_waiting_for_their_nodes(const ScaleUpPlan& scale_up, Ledger& ledger);

// A pinned pod that waits shows that work of its kind is short of room, so the nodes that such work could use should
// stay open. Gives, for each of `nodes` in turn, such a pod or null.
[[nodiscard]] std::vector<const Pod*> stuck_tasks_by_node(std::span<const Pod* const> waiting,
                                                          std::span<const NodeId> nodes, Ledger& ledger);

}  // namespace stepdown
