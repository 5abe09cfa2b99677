#pragma once

// Notices the builds that others end or refuse, so that a drain or a lost machine shows in a metric.

#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include "controller/reporting/disruption.hpp"
#include "core/model/objects.hpp"
#include "io/codec/json.hpp"

namespace stepdown {

class Disruptions {
 public:
  // A kubelet whose Node is deleted registers again at its next report, within ten seconds, and its pods run on.
  static constexpr Duration kTimeToRegisterAgain = 15s;

  // For the thread that watches pods, with each new version of one: an evicted pod may be gone by the next pass.
  void see(Json json, const PodPtr& pod);
  // For any thread, with a pod that has just failed. A kubelet says why only together with that phase.
  void see_failed(Json json, const PodPtr& pod);

  // For the thread that makes passes. Those since the last call, and no build twice.
  [[nodiscard]] std::vector<DisruptedBuild> take(const Objects& objects, Time now);

 private:
  struct LastSeen {
    bool being_removed = false;  // by us
    bool ready = false;
  };
  struct MissingNode {
    Time lost_at;  // unless it is back by then
    All<Pod> builds;
  };

  void note(DisruptedBuild build);
  void note_missing_nodes(const Objects& objects, Time now);
  void add_builds_of_lost_nodes(std::vector<DisruptedBuild>& found, Time now);
  void forget_departed(const Objects& objects, Time now);

  std::mutex mutex_;
  std::vector<DisruptedBuild> seen_;  // guarded by it

  boost::unordered_flat_map<Symbol, LastSeen, Symbol::ByAddress> nodes_;  // those of the last call
  std::unordered_map<Symbol, MissingNode> missing_;
  std::unordered_map<ImmutableString, Time> reported_;  // by uid: when the pod was last there
};

}  // namespace stepdown
