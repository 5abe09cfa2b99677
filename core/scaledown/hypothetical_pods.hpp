#pragma once

#include <deque>

#include "core/model/pod.hpp"

namespace stepdown {

// Pods that exist only in a ledger. It must not outlive them.
class HypotheticalPods {
 public:
  // The build itself, or a copy that is free of its anchor: we ask whether there is room for such work, not whether
  // this pod could move.
  [[nodiscard]] const Pod* unpinned(const Pod& build);

 private:
  std::deque<Pod> pods_;
};

}  // namespace stepdown
