#pragma once

#include <algorithm>
#include <optional>

#include "core/model/resources.hpp"

namespace stepdown {

// Processor and memory.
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
  [[nodiscard]] bool fits_in(const Compute& room) const { return cpu <= room.cpu && memory <= room.memory; }
  bool operator==(const Compute&) const = default;
};

// What a run's followers request of their anchor's node.
struct Demand {
  Resources largest;  // the most that any one of them requests
  Resources peak;     // the most that they request at once

  [[nodiscard]] Demand at_least(const Demand& floor) const {
    return {max_of(largest, floor.largest), max_of(peak, floor.peak)};
  }
  [[nodiscard]] bool covers(const Demand& other) const {
    return fits_in(other.largest, largest) && fits_in(other.peak, peak);
  }
  // Counts one more follower that runs beside the others.
  void add(const Resources& request) { *this = {max_of(largest, request), peak + request}; }
  bool operator==(const Demand&) const = default;
};

// What a run's annotations say that its followers need at once.
struct StatedDemand {
  std::optional<Quantity> cpu;
  std::optional<Quantity> memory;
  Symbol fault;  // why the annotations cannot be read, if so; then there are no amounts
  bool operator==(const StatedDemand&) const = default;
};

}  // namespace stepdown
