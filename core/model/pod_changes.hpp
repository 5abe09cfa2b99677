#pragma once

#include <vector>

#include "core/model/objects.hpp"

namespace stepdown {

// Two versions of one pod, by its uid.
struct PodChange {
  PodPtr before;  // null if it is new
  PodPtr after;   // null if it has gone
};

// Tells what has changed from one pass to the next. Most pods have not, and those keep their address in the cache, so
// they need not be read at all.
class PodChanges {
 public:
  // New and changed pods in the order given, and then those that have gone.
  [[nodiscard]] std::vector<PodChange> advance_to(const All<Pod>& pods);

 private:
  All<Pod> last_;
};

}  // namespace stepdown
