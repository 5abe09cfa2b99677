#pragma once

// How long builds have left, judged by those that have ended. It only orders nodes, so it may be wrong.

#include <span>

#include "core/fit/identity.hpp"
#include "core/model/pod.hpp"
#include "core/profiles/learner.hpp"

namespace stepdown {

// For one pass.
class Forecast {
 public:
  // `builds` are all that are running now.
  Forecast(const Learner& learner, std::span<const Pod* const> builds, Time now);

  // The time until the last of these has ended.
  [[nodiscard]] Duration time_to_end(std::span<const Pod* const> builds);

 private:
  [[nodiscard]] Duration time_left(const Pod& build);
  [[nodiscard]] const Durations& durations_of(const Pod& build);

  const Learner& learner_;
  Time now_;
  Duration mean_age_{};
  ByIdentities<3, Durations> by_kind_;  // by namespace, and job or kind of run
};

}  // namespace stepdown
