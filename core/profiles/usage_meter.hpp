#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include <boost/unordered/unordered_flat_map.hpp>

#include "core/model/pod_changes.hpp"
#include "core/profiles/build_usage.hpp"

namespace stepdown {

// Adds up the readings of each running build, from pass to pass.
class UsageMeter {
 public:
  // Fewer say too little of a peak.
  static constexpr std::size_t kMinReadings = 3;

  // `changes` are those since the last call.
  void observe(const Objects& objects, std::span<const PodChange> changes, Time now);

  // The mean cpu and peak memory of a build that the last call found. Zero if it had too few readings, or none for
  // over half of its time.
  [[nodiscard]] Size used_by(const Pod& build) const;

 private:
  struct Readings {
    Time fresh;  // when the latest reading came
    Time stamp;  // that reading's own time, which is by its node's clock
    Duration longest_gap{};
    std::size_t count = 0;
    Quantity cpu_sum;
    Quantity memory_peak;

    void add(const PodUsage& reading, Time now);
  };

  void follow(const PodChange& change, Time now);

  // These two by the latest version of each pod.
  boost::unordered_flat_map<const Pod*, Time> running_since_;  // as far as we saw
  boost::unordered_flat_map<const Pod*, Readings> readings_;
  std::optional<Time> last_pass_;
};

}  // namespace stepdown
