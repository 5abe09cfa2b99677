#include "core/model/steady_time.hpp"

#include <algorithm>

namespace stepdown {

Time SteadyTime::read(Duration monotonic, Time wall) {
  constexpr int kElapsedPerCorrection = 50;
  if (!start_) {
    start_ = wall - monotonic;
    corrected_at_ = monotonic;
  }
  const Duration allowed = (monotonic - corrected_at_) / kElapsedPerCorrection;
  corrected_at_ += allowed * kElapsedPerCorrection;
  *start_ += std::clamp(wall - (*start_ + monotonic), -allowed, allowed);
  return *start_ + monotonic;
}

}  // namespace stepdown
