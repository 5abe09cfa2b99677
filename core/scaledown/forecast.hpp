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
  // `mean_age` is that of all the builds that are running now.
  Forecast(const Learner& learner, Duration mean_age, Time now) : learner_(learner), now_(now), mean_age_(mean_age) {}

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
