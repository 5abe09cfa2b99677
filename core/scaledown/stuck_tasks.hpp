#pragma once

#include <span>
#include <vector>

#include "core/fit/ledger.hpp"

namespace stepdown {

// A pinned pod that waits shows that work of its kind is short of room, so the nodes that such work could use should
// stay open. Gives, for each of `nodes` in turn, such a pod or null.
[[nodiscard]] std::vector<const Pod*> stuck_tasks_by_node(std::span<const Pod* const> waiting,
                                                          std::span<const NodeId> nodes, Ledger& ledger);

}  // namespace stepdown
