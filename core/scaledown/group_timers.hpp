#pragma once

// To a build, one node of a group is as good as another. So a timer tells for how long the group has been able to spare
// one more node, and it need not stay with the node on which it began.

#include <vector>

#include "core/fit/node_id.hpp"
#include "core/model/time.hpp"

namespace stepdown {

struct GroupTimers {
  struct Timer {
    NodeId node;
    Time since;
  };

  std::vector<Timer> empty;
  std::vector<Timer> retiring;
  std::vector<Time> freed;  // of the nodes that have just reopened

  // Keeps the oldest timers, and gives the very oldest to the empty nodes. It changes as few as it can, since each is
  // in a taint.
  void share();
};

}  // namespace stepdown
