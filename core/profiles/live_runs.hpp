#pragma once

#include <cstddef>
#include <vector>

#include "core/model/demand.hpp"
#include "core/model/objects.hpp"

namespace stepdown {

// An anchor, and its followers of this moment.
struct LiveRun {
  const Pod* anchor = nullptr;
  std::size_t position = 0;  // of the anchor, among the pods that it was found in
  std::size_t followers = 0;
  Demand demand;   // theirs, whether they run or wait
  Compute beside;  // what those on the anchor's node request
};

// One for each unfinished anchor, in the order of the pods, which it points into.
[[nodiscard]] std::vector<LiveRun> find_live_runs(const All<Pod>& pods);

}  // namespace stepdown
