#pragma once

// What measured sizing says of each job, and what it would have done to past builds.

#include <cstddef>
#include <span>
#include <vector>

#include "core/model/past_build.hpp"
#include "core/profiles/estimate.hpp"

namespace stepdown {

struct Recommendation {
  Symbol ns;
  Symbol job;
  Engine engine = Engine::None;
  Estimate estimate;       // for the job's latest request
  Size request;            // what to ask for
  std::size_t builds = 0;  // that made that request
  double hours = 0;        // that they ran; a build of unknown duration counts as one

  // What `request` would have given back over those builds; negative where it is higher.
  [[nodiscard]] double core_hours() const;
  [[nodiscard]] double gib_hours() const;
};

// One for each job, the largest waste first.
[[nodiscard]] std::vector<Recommendation> recommend(std::span<const ProfilePtr> profiles, bool may_raise);
[[nodiscard]] std::vector<Recommendation> recommend(std::span<const PastBuild> history, bool may_raise);

// The same builds in the same order, each with the request that the builds which had ended before it arrived would
// have earned it. One without a duration ends before the next arrives.
[[nodiscard]] std::vector<PastBuild> backtest(std::span<const PastBuild> history, bool may_raise);

}  // namespace stepdown
