#pragma once

#include <cstddef>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "core/model/objects.hpp"

namespace stepdown {

// Keeps the builds that failed until some passes have seen them, since engines often delete a pod at once.
class FailureLog {
 public:
  static constexpr int kPassesListed = 30;
  static constexpr Duration kMaxAge = 48h;  // of a pod; older failures say little of today's job
  static constexpr std::size_t kMaxEntries = 10'000;

  explicit FailureLog(Time start) : start_(start) {}

  // False for most pods, which note() would ignore.
  [[nodiscard]] static bool may_matter(const Pod& pod);

  // Takes every version of every pod. True if it is a build that was harmed, and the log did not know.
  bool note(const PodPtr& pod, Time now);

  // Sets `objects.failed_pods` for a pass. Gives the builds that were harmed after sizing lowered their memory, each
  // once, and none that an earlier controller may have told of.
  [[nodiscard]] All<Pod> add_to(Objects& objects, Time now);

 private:
  struct Entry {
    PodPtr pod;
    int passes = 0;
  };

  Time start_;
  std::unordered_map<ImmutableString, Entry> entries_;  // by uid
  std::unordered_set<ImmutableString> seen_healthy_;    // lowered builds from before our start, by uid
};

}  // namespace stepdown
