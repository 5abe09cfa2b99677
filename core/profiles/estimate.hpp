#pragma once

// The rule of measured sizing: what a job should request, by what its recent builds used.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/profiles/profile.hpp"

namespace stepdown {

inline constexpr std::size_t kMinBuildsToSize = 3;
inline constexpr std::size_t kMinBuildsAfterHarm = 5;
// One build in so many keeps its author's cpu, to show whether the others are slower.
inline constexpr std::uint64_t kBuildsPerControl = 10;

// Why a job keeps its author's requests.
enum class Distrust : std::uint8_t { TooFewBuilds, NotMeasured, StartsContainers, Harmed };

[[nodiscard]] std::string describe(Distrust distrust);

// Of a job's builds whose author made one and the same request.
struct Estimate {
  Size requested;
  Size used;     // the 90th percentile of mean cpu, and the 98th of peak memory
  Size lowered;  // what is enough, and at most `requested`
  Size raised;   // what is needed, and at least `requested`
  std::optional<Distrust> distrust;
  bool slowed = false;  // builds with less cpu took longer, so cpu is not lowered

  // What the next build should request. `draw` is any number that differs from build to build.
  [[nodiscard]] Size next_request(bool may_raise, std::uint64_t draw) const;
  bool operator==(const Estimate&) const = default;
};

// From those of the builds, oldest first, that made this request.
[[nodiscard]] Estimate estimate_usage(std::span<const BuildRecord> builds, Size requested);

// One for each of the last few requests that the job's authors made, as branches may differ. The latest comes first.
[[nodiscard]] std::vector<Estimate> estimate_recent_requests(std::span<const BuildRecord> builds);

}  // namespace stepdown
