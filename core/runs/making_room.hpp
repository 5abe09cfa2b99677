#pragma once

#include "core/runs/node_books.hpp"
#include "core/runs/plan.hpp"

namespace stepdown {

// Evicts the pods that sit in booked room and may be moved. A follower that names its node cannot preempt them.
//
// Those are placeholders, and pods that tolerate every taint and came after the node had closed. `nodes` are closed,
// so what is evicted does not come straight back.
void make_booked_room(std::span<const NodeId> nodes, const Objects& objects, const Ledger& ledger,
                      const NodeBooks& books, RunsMemory& memory, const RunsPolicy& policy, RunsPlan& plan, Time now);

}  // namespace stepdown
