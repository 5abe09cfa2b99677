#pragma once

#include <cstddef>
#include <vector>

#include "core/model/demand.hpp"
#include "core/model/objects.hpp"

namespace stepdown {

// An anchor, and its followers of this moment.
struct LiveRun {
  PodPtr anchor;
  std::size_t position = 0;  // of the anchor, among the pods that it was found in
  std::vector<const Pod*> followers;
  Demand demand;  // theirs, whether they run or wait
};

// One for each unfinished anchor, by namespace and name.
[[nodiscard]] std::vector<LiveRun> find_live_runs(const All<Pod>& pods);

}  // namespace stepdown
