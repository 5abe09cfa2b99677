#pragma once

#include <optional>
#include <vector>

#include "core/profiles/estimate.hpp"
#include "core/profiles/profile.hpp"

namespace stepdown {

// What admission needs of a profile. The webhook keeps this in place of the records, so keep it small.
struct ProfileSummary {
  std::vector<Estimate> estimates;  // of a job
  bool operator==(const ProfileSummary&) const = default;
};

[[nodiscard]] ProfileSummary summarize(const Profile& profile);

}  // namespace stepdown
