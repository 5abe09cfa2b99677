#pragma once

// How long builds have left, judged by those that we have seen end. It only orders nodes, so it may be wrong.

#include <deque>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/model/pod.hpp"

namespace stepdown {

// Its size is bounded, however many builds come and go.
class BuildHistory {
 public:
  // Takes all builds that are running now; those that it followed and no longer finds have ended.
  void observe(std::span<const Pod* const> builds, Time now);

  // The time until the last of these has ended.
  [[nodiscard]] Duration time_to_end(std::span<const Pod* const> builds, Time now) const;

 private:
  struct Followed {
    Symbol task;
    Time started;
    Time seen;
  };
  struct Run {
    Symbol task;
    Duration length;
  };
  // Lengths in order, each with the sum of itself and all longer ones.
  struct Lengths {
    std::vector<Duration> sorted;
    std::vector<Duration> tail_sums;

    [[nodiscard]] std::optional<Duration> mean_left(Duration age, std::size_t least_runs) const;
  };

  [[nodiscard]] Duration time_left(const Pod& build, Time now) const;
  void index();

  std::unordered_map<std::string, Followed> followed_;  // by uid
  std::deque<Run> runs_;                                // oldest first
  std::unordered_map<Symbol, Lengths> by_task_;         // and all of them, under the empty name
  Duration mean_age_{};
};

}  // namespace stepdown
