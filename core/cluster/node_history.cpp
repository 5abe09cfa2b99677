#include "core/cluster/node_history.hpp"

#include <utility>

namespace stepdown {

void NodeHistory::observe(const All<Node>& nodes, Duration max_gap, Time now) {
  const bool after_gap = now - observed_ > max_gap;
  observed_ = now;
  auto before = std::exchange(nodes_, {});
  nodes_.reserve(nodes.size());
  for (const NodePtr& node : nodes) {
    const auto known = before.find(node->name);
    if (known == before.end() || known->second.uid != node->uid) {
      nodes_.emplace(node->name, NodeObservation{node->uid, node->ready, node->ready_changed, now});
      continue;
    }
    NodeObservation& seen = nodes_.emplace(node->name, std::move(known->second)).first->second;
    if (after_gap || seen.ready != node->ready || seen.ready_changed != node->ready_changed) seen.unchanged_since = now;
    seen.ready = node->ready;
    seen.ready_changed = node->ready_changed;
  }
}

}  // namespace stepdown
