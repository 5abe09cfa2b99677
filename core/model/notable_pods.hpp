#pragma once

#include <vector>

#include "core/model/objects.hpp"

namespace stepdown {

// The pods that one stage or another looks for. Each sweep of a large cluster waits for main memory, so this is one for
// them all. Points into the pods, and keeps their order.
struct NotablePods {
  explicit NotablePods(const All<Pod>& pods);

  All<Pod> pending;
  std::vector<const PodPtr*> of_runs;       // anchors and followers whose work has not ended
  std::vector<const Pod*> of_nodes;         // unfinished ones that come with their node
  std::vector<const Pod*> placeholders;     // unfinished ones of ours, in any namespace
  std::vector<const Pod*> with_protection;  // the webhook's, even if it has been lifted
};

}  // namespace stepdown
