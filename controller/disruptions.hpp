#pragma once

// Notices the builds that others end, so that a drain or a lost machine shows in a metric.

#include <mutex>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "controller/reporting/disruption.hpp"
#include "core/model/objects.hpp"
#include "io/codec/json.hpp"

namespace stepdown {

class Disruptions {
 public:
  // For the thread that watches pods, with each new version of one: an evicted pod may be gone by the next pass.
  void see(Json json, const PodPtr& pod);

  // For the thread that makes passes. Those since the last call, and no build twice.
  [[nodiscard]] std::vector<DisruptedBuild> take(const Objects& objects);

 private:
  void add_builds_of_lost_nodes(const Objects& objects, std::vector<DisruptedBuild>& found);

  std::mutex mutex_;
  std::vector<DisruptedBuild> seen_;  // guarded by it

  std::unordered_map<Symbol, bool> being_removed_;  // by us, for each node of the last call
  std::unordered_set<ImmutableString> reported_;    // the uids of those that are still there
};

}  // namespace stepdown
