#pragma once

#include "core/runs/closing.hpp"
#include "core/runs/letting_in.hpp"
#include "core/runs/node_books.hpp"
#include "core/runs/placements.hpp"

namespace stepdown {

// Turns placements into calls: it closes and opens nodes, makes room, and lets pods in.
struct PlacementCalls {
  const Objects& objects;
  const Ledger& ledger;
  const NodeBooks& books;
  NodeCloser& closer;
  Usher& usher;
  RunsMemory& memory;
  const RunsPolicy& policy;
  RunsPlan& plan;
  Time now;

  void carry_out(const Placements& placements) const;

  // For when no run is to be held: every node opens, and every gate of ours is lifted.
  void release_all(std::span<const Pod* const> pending) const;

 private:
  [[nodiscard]] std::vector<NodeCloser::State> close_nodes(const Placements& placements) const;
  void release_if_ready(const Placements::Start& start, NodeCloser::State state) const;
  void let_follower_in(const Pod& follower, NodeId node, NodeCloser::State state) const;
  void let_plain_pod_in(const Pod& pod, const Symbol& node) const;
};

}  // namespace stepdown
