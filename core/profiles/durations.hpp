#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "core/model/time.hpp"

namespace stepdown {

// How long some builds lasted.
class Durations {
 public:
  Durations() = default;
  explicit Durations(std::vector<Duration> durations);

  // These spare sorting them all again. What is removed must be there.
  void add(Duration duration);
  void remove(Duration duration);

  // The mean time that was left at this age to those that reached it. Nothing if fewer than `least` did.
  [[nodiscard]] std::optional<Duration> mean_left(Duration age, std::size_t least) const;

 private:
  void sum_tails();

  std::vector<Duration> sorted_;
  std::vector<Duration> tail_sums_;  // of each and all longer ones
};

}  // namespace stepdown
