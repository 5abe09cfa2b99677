#pragma once

// What shows that one node is sick, before we ask whether the others are too.

#include <map>
#include <unordered_map>

#include "core/model/objects.hpp"

namespace stepdown {

// The condition that has been amiss since before `before`, if any has.
[[nodiscard]] std::optional<Symbol> lasting_fault(const Node& node, Time before);

// Which nodes start the pods that they are given.
class PodStarts {
 public:
  // `patience` is for how long a node may start nothing. With `always` it keeps count even while every pod has
  // started, which otherwise saves a look at each.
  void observe(const Objects& objects, bool always, Duration patience, Time now);

  // When its kubelet took the newest pod that has started there.
  [[nodiscard]] Time last_on(const Symbol& node) const;

  // The nodes that have started no pod since before `before`, for all that they tried, while other nodes have.
  [[nodiscard]] std::vector<Symbol> stalled_nodes(const All<Pod>& pods, Time before) const;

 private:
  // It is remembered for a while after it has gone, since some engines give up on a pod within minutes.
  struct StalledPod {
    PodPtr pod;
    Time last_seen;
  };

  Time observed_;
  std::unordered_map<Symbol, Time> last_;  // by node; it outlasts the pod, since a build may be short
  std::map<Symbol, std::map<ImmutableString, StalledPod>> stalled_;  // by node and name, since its last start
  // By node, when one of its stalled pods was last seen to start. The others then get their time again.
  std::map<Symbol, Time> recovered_;
};

}  // namespace stepdown
