#pragma once

// What we have ourselves seen of each node. A node's own timestamps come from its kubelet's clock, which may be wrong.

#include <string>

#include <boost/unordered/unordered_flat_map.hpp>

#include "core/model/objects.hpp"

namespace stepdown {

struct NodeObservation {
  std::string uid;
  bool ready = false;
  Time ready_changed;    // as the node states it: only a change of it tells us anything
  Time unchanged_since;  // from when we have seen it ready, or unready, without a break
  bool was_in_group = false;
};

class NodeHistory {
 public:
  // After a longer gap than `max_gap` since the last call, every node counts as seen for the first time.
  void observe(const All<Node>& nodes, Duration max_gap, Time now);
  void note_in_group(const Node& node) { nodes_.at(node.name).was_in_group = true; }

  // The node is one of those last observed.
  [[nodiscard]] const NodeObservation& of(const Node& node) const { return nodes_.at(node.name); }

 private:
  boost::unordered_flat_map<Symbol, NodeObservation, Symbol::ByAddress> nodes_;
  Time observed_;
};

}  // namespace stepdown
