#pragma once

#include <vector>

#include "core/cluster/state.hpp"
#include "core/scaleup/demand.hpp"
#include "core/scaleup/row.hpp"

namespace stepdown {

// Places waiting pods on the nodes that need no buying: those that are present, and then those that are coming.
class Seating {
 public:
  struct Seated {
    const Pod* pod;
    NodeId node;
  };

  // The nodes that are in the ledger now are the present ones.
  Seating(Ledger& ledger, const ClusterState& cluster);

  void expect(NodeId node) { coming_.append(node); }
  [[nodiscard]] std::size_t expected() const { return coming_.size(); }

  // Tries every node. Returns whether any pod was placed.
  bool seat(Demand& demand);
  // Tries the nodes that have come to be expected since expected() was `known`.
  void seat_on_newer(Demand& demand, std::size_t known);
  // Notes that the demand's next pod has been placed by someone else.
  void record(Demand& demand, NodeId node) { seated_.push_back({demand.pods[demand.placed++], node}); }

  [[nodiscard]] const std::vector<Seated>& seated() const { return seated_; }

 private:
  bool seat_next(Demand& demand, Row& row, std::size_t& cursor);

  Row present_;
  Row coming_;
  std::vector<Seated> seated_;
};

}  // namespace stepdown
