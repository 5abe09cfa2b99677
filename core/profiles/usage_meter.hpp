#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <unordered_map>

#include "core/model/objects.hpp"
#include "core/profiles/build_usage.hpp"

namespace stepdown {

// Adds up the readings of each running build, from pass to pass.
class UsageMeter {
 public:
  // Fewer say too little of a peak.
  static constexpr std::size_t kMinReadings = 3;

  void observe(const Objects& objects, Time now);

  // The mean cpu and peak memory of a build that the last pass but one still found, or a later one. Zero if it had too
  // few readings, or none for over half of its time.
  [[nodiscard]] Size used_by(const Pod& build) const;

 private:
  struct Readings {
    Time since;  // when we first saw it run
    Time seen;   // and last
    Time fresh;  // when the latest reading came
    Time stamp;  // that reading's own time, which is by its node's clock
    Duration longest_gap{};
    std::size_t count = 0;
    Quantity cpu_sum;
    Quantity memory_peak;

    void add(const PodUsage& reading, Time now);
  };

  std::unordered_map<std::string, Readings> by_uid_;
  std::optional<Time> last_pass_;
};

}  // namespace stepdown
