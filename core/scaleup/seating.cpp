#include "core/scaleup/seating.hpp"

#include <algorithm>

namespace stepdown {

Seating::Seating(Ledger& ledger, const ClusterState& cluster) : present_(ledger), coming_(ledger) {
  // The scheduler uses a node that we steer pods away from only when it must, and so its timer keeps running.
  std::vector<NodeId> shunned;
  for (NodeId id = 0; id < ledger.size(); ++id) {
    if (!ledger.present(id)) continue;
    const Node& node = ledger.node(id);
    if (cluster.of(node).readiness == Readiness::Ready &&
        std::ranges::count(node.taints, Effect::PreferNoSchedule, &Taint::effect) == 0) {
      present_.append(id);
    } else {
      shunned.push_back(id);
    }
  }
  for (const NodeId id : shunned) present_.append(id);
}

bool Seating::seat_next(Demand& demand, Row& row, std::size_t& cursor) {
  if (demand.met() || !row.place(*demand.waiting().front(), cursor)) return false;
  record(demand, row[cursor]);
  return true;
}

bool Seating::seat(Demand& demand) {
  const std::size_t before = demand.placed;
  std::size_t present = 0;
  std::size_t coming = 0;
  while ((demand.tries_present_nodes && seat_next(demand, present_, present)) || seat_next(demand, coming_, coming)) {
  }
  return demand.placed > before;
}

void Seating::seat_on_newer(Demand& demand, std::size_t known) {
  while (seat_next(demand, coming_, known)) {
  }
}

}  // namespace stepdown
