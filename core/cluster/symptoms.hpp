#pragma once

// What shows that one node is sick, before we ask whether the others are too.

#include <unordered_map>

#include "core/model/objects.hpp"

namespace stepdown {

// The condition that has been amiss since before `before`, if any has.
[[nodiscard]] std::optional<Symbol> lasting_fault(const Node& node, Time before);

// Which nodes start the pods that they are given.
class PodStarts {
 public:
  // With `always` it keeps count even while every pod has started, which otherwise saves a look at each.
  void observe(const All<Pod>& pods, bool always);

  // When its kubelet took the newest pod that has started there.
  [[nodiscard]] Time last_on(const Symbol& node) const;

  // The nodes that have started none of the pods which came before `before`, while other nodes have started theirs.
  [[nodiscard]] std::vector<Symbol> stalled_nodes(const All<Pod>& pods, Time before) const;

 private:
  std::unordered_map<Symbol, Time> last_;  // by node; it outlasts the pod, since a build may be short
};

}  // namespace stepdown
