#include "core/profiles/summary.hpp"

namespace stepdown {

ProfileSummary summarize(const Profile& profile) {
  if (profile.key.subject == Subject::Run) return {.runs = merged_runs(profile)};
  return {.estimates = estimate_recent_requests(profile.builds)};
}

std::optional<RunRecord> merged_runs(const Profile& profile) {
  if (profile.runs.empty()) return std::nullopt;
  RunRecord merged;
  for (const RunRecord& run : profile.runs) merged = {merged.demand.at_least(run.demand), merged.ended || run.ended};
  return merged;
}

}  // namespace stepdown
