#pragma once

#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <numbers>
#include <random>

#include "core/model/time.hpp"

namespace stepdown::simulation {

// Seeded, and the same on every platform, which the standard distributions are not.
class Chance {
 public:
  explicit Chance(std::uint64_t seed) : engine_(seed) {}

  [[nodiscard]] int below(std::size_t bound) { return static_cast<int>(engine_() % bound); }
  [[nodiscard]] bool one_in(std::size_t times) { return below(times) == 0; }
  template <class T>
  [[nodiscard]] T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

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

  std::mt19937_64 engine_;
};

}  // namespace stepdown::simulation
