#pragma once

// Watches builds and runs from pass to pass, and records in their profiles how long they took, what they demanded and
// used, and how they failed.

#include <deque>
#include <span>

#include "core/profiles/durations.hpp"
#include "core/profiles/live_runs.hpp"
#include "core/profiles/store.hpp"
#include "core/profiles/usage_meter.hpp"

namespace stepdown {

class Learner {
 public:
  // `runs` are those of these objects. A build that the last call found and this one does not has ended.
  void observe(const Objects& objects, std::span<const LiveRun> runs, Time now);

  [[nodiscard]] ProfileStore& profiles() { return profiles_; }
  [[nodiscard]] const ProfileStore& profiles() const { return profiles_; }
  // Of the latest builds of all jobs, and of those that name none.
  [[nodiscard]] const Durations& all_builds() const { return all_builds_; }

 private:
  void follow_runs(std::span<const LiveRun> runs, std::span<const PodChange> changes, Time now);
  void record_demand(const ProfileKey& key, const Demand& demand, Time now);
  void record_end(const Pod& pod, Time now);
  void record_failure(const Pod& pod, Time now);
  void recall_durations();

  ProfileStore profiles_;
  UsageMeter meter_;
  PodChanges changes_;
  Time last_pass_;
  boost::unordered_flat_map<const Pod*, Demand> demands_;  // so far, by anchor, of the runs that have a profile
  std::deque<Duration> latest_;                            // oldest first
  Durations all_builds_;                                   // the same
  bool recalled_ = false;
};

}  // namespace stepdown
