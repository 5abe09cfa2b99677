#pragma once

#include <vector>

#include "core/loop/pass.hpp"

namespace stepdown {

// A plan, together with all that it points into, so that any thread can read it later.
struct Report {
  Snapshot snapshot;
  Plan plan;
  std::vector<RemovalRecord> under_way;
  std::vector<EndedRemoval> ended;

  // Makes a pass.
  Report(Snapshot seen, Memory& memory, const Policy& policy, Time now);
};

}  // namespace stepdown
