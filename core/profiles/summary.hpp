#pragma once

#include <optional>
#include <vector>

#include "core/profiles/estimate.hpp"
#include "core/profiles/profile.hpp"

namespace stepdown {

// What admission needs of a profile. The webhook keeps this in place of the records, so keep it small.
struct ProfileSummary {
  // Of a kind of run: the most that recent runs demanded, and whether any of them was seen to its end.
  std::optional<RunRecord> runs;
  std::vector<Estimate> estimates;  // of a job
  bool operator==(const ProfileSummary&) const = default;
};

[[nodiscard]] ProfileSummary summarize(const Profile& profile);

// ProfileSummary::runs alone.
[[nodiscard]] std::optional<RunRecord> merged_runs(const Profile& profile);

}  // namespace stepdown
