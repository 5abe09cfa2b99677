#pragma once

#include <cstdint>
#include <string_view>

#include "core/model/pod.hpp"

namespace stepdown {

// A pod's cpu and memory, in few bytes because profiles hold a million of them.
struct Size {
  std::int32_t millicores = 0;
  std::int32_t mebibytes = 0;

  // Rounded up, and held within what the fields can say.
  [[nodiscard]] static Size of(Quantity cores, Quantity bytes);
  [[nodiscard]] Quantity cpu() const { return Quantity::millis(millicores); }
  [[nodiscard]] Quantity memory() const { return Quantity::units(std::int64_t{mebibytes} << 20); }
  bool operator==(const Size&) const = default;
};

// As a pod's status has it: "OOMKilled".
[[nodiscard]] std::string_view name_of(Failure failure);

// Whether a larger memory request might have spared the pod.
[[nodiscard]] constexpr bool is_harm(Failure failure) {
  return failure == Failure::OomKilled || failure == Failure::Evicted;
}

struct BuildUsage {
  Size requested;         // by its author
  Size given;             // after sizing
  Size used;              // mean cpu and peak memory; zero where it was not measured
  std::uint32_t pod = 0;  // a hash of its uid, by which news of its failure finds the record
  Failure failure = Failure::None;
  bool starts_containers = false;

  // All but `used`.
  [[nodiscard]] static BuildUsage of(const Pod& build);
  bool operator==(const BuildUsage&) const = default;
};

}  // namespace stepdown
