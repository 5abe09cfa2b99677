#pragma once

#include <algorithm>
#include <optional>

#include "core/model/resources.hpp"

namespace stepdown {

// Processor and memory: the two resources for which runs book room.
struct Compute {
  Quantity cpu;
  Quantity memory;

  [[nodiscard]] static Compute of(const Resources& resources) { return {resources.cpu, resources.memory}; }

  Compute& operator+=(const Compute& other) { return *this = *this + other; }
  friend Compute operator+(const Compute& a, const Compute& b) { return {a.cpu + b.cpu, a.memory + b.memory}; }
  friend Compute operator-(const Compute& a, const Compute& b) { return {a.cpu - b.cpu, a.memory - b.memory}; }

  // These work on each resource by itself.
  [[nodiscard]] Compute at_least(const Compute& floor) const {
    return {std::max(cpu, floor.cpu), std::max(memory, floor.memory)};
  }
  [[nodiscard]] Compute at_most(const Compute& ceiling) const {
    return {std::min(cpu, ceiling.cpu), std::min(memory, ceiling.memory)};
  }
  // Rounds down to millicores and bytes.
  [[nodiscard]] Compute percent(int share) const {
    return {Quantity::millis(cpu.to_millis() / 100 * share + cpu.to_millis() % 100 * share / 100),
            Quantity::units(memory.to_units() / 100 * share + memory.to_units() % 100 * share / 100)};
  }

  [[nodiscard]] bool fits_in(const Compute& room) const { return cpu <= room.cpu && memory <= room.memory; }
  bool operator==(const Compute&) const = default;
};

// What a run's followers request of their anchor's node.
struct Demand {
  Compute largest;  // the most that any one of them requests
  Compute peak;     // the most that they request at once

  [[nodiscard]] Demand at_least(const Demand& floor) const {
    return {largest.at_least(floor.largest), peak.at_least(floor.peak)};
  }
  [[nodiscard]] bool covers(const Demand& other) const { return at_least(other) == *this; }
  bool operator==(const Demand&) const = default;
};

// What a run's annotations say that its followers need at once.
struct StatedDemand {
  std::optional<Quantity> cpu;
  std::optional<Quantity> memory;
  bool operator==(const StatedDemand&) const = default;
};

// What a run's own spec shows.
struct DeclaredDemand {
  Demand demand;
  bool has_unknown_followers = false;  // whose specs are out of our reach
  bool has_unstated_requests = false;  // which a LimitRange or the engine may fill in
  bool operator==(const DeclaredDemand&) const = default;
};

}  // namespace stepdown
