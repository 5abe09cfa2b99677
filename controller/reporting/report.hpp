#pragma once

#include <string>
#include <vector>

#include "core/loop/pass.hpp"

namespace stepdown {

// A plan, together with all that it points into, so that any thread can read it later.
struct Report {
  Snapshot snapshot;
  Plan plan;
  std::vector<RemovalRecord> under_way;
  std::vector<EndedRemoval> ended;

  Report(Snapshot seen, Memory& memory, const Policy& policy, Time now);
};

// The body of /status, and the output of `plan -o json`.
[[nodiscard]] std::string report_json(const Report& report);
[[nodiscard]] std::string node_json(const NodeVerdict& judged, Time now);

}  // namespace stepdown
