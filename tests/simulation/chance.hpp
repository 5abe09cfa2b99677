#pragma once

#include <cmath>
#include <numbers>

#include "tests/unit/support/random_cluster.hpp"

namespace stepdown::simulation {

class Chance : public Dice {
 public:
  using Dice::Dice;

  // Above 0 and below 1.
  [[nodiscard]] double share() { return (below(kSteps) + 0.5) / kSteps; }
  [[nodiscard]] bool happens(double probability) { return probability > 0 && share() < probability; }

  [[nodiscard]] Duration up_to(Duration most) { return scaled(most, share()); }
  [[nodiscard]] Duration until_next(Duration mean_gap) { return scaled(mean_gap, -std::log(share())); }
  [[nodiscard]] Duration lognormal(Duration median, double sigma) {
    const double radius = std::sqrt(-2 * std::log(share()));
    return scaled(median, std::exp(sigma * radius * std::cos(2 * std::numbers::pi * share())));
  }

 private:
  static constexpr int kSteps = 1 << 30;

  static Duration scaled(Duration duration, double factor) { return std::chrono::round<Duration>(duration * factor); }
};

}  // namespace stepdown::simulation
