#pragma once

// Tekton pins a pipeline's tasks to a tiny pod, its affinity assistant. The assistant fits on any open node, however
// full, and its tasks then wait there. So pipelines need more room left open than their pods take now.

#include <deque>
#include <span>

#include "core/model/pod.hpp"

namespace stepdown {

[[nodiscard]] bool follows_assistant(const Pod& pod);

// Pods that exist only in a ledger. It must not outlive them.
class HypotheticalPods {
 public:
  // The build itself, or a copy that is free of its assistant: we ask whether there is room for such work, not
  // whether this pod could move.
  [[nodiscard]] const Pod* unpinned(const Pod& build);

  // Pending pods that hold room for tasks to come: those that wait, and the next of each running pipeline.
  [[nodiscard]] std::vector<const Pod*> next_tasks(std::span<const Pod* const> builds,
                                                   std::span<const Pod* const> waiting);

 private:
  Pod& copy_unpinned(const Pod& pod);

  std::deque<Pod> pods_;
};

}  // namespace stepdown
