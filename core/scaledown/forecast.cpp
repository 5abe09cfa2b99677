#include "core/scaledown/forecast.hpp"

#include <algorithm>
#include <cmath>

namespace stepdown {
namespace {

constexpr std::size_t kEnoughOfOneJob = 3;
constexpr std::size_t kEnoughOfAny = 10;

}  // namespace

const Durations& Forecast::durations_of(const Pod& build) {
  const Work& work = *build.work;
  const bool anchor = work.role == Role::Anchor;
  const auto [known, is_new] = by_kind_.try_emplace(
      {identity(build.ns), anchor ? nullptr : identity(work.job), anchor ? identity(work.run_kind) : nullptr});
  const auto key = is_new ? ProfileKey::of(build.ns, work) : std::nullopt;
  if (const Profile* profile = key ? learner_.profiles().find(*key) : nullptr) {
    std::vector<Duration> durations;
    durations.reserve(profile->builds.size());
    for (const BuildRecord& record : profile->builds) durations.push_back(record.duration);
    known->second = Durations{std::move(durations)};
  }
  return known->second;
}

Duration Forecast::time_left(const Pod& build) {
  const Duration age = now_ - build.running_since();
  if (const auto left = durations_of(build).mean_left(age, kEnoughOfOneJob)) return *left;
  // In a steady stream of builds, the mean time left equals the mean age. One that is far older may well be hung.
  return learner_.all_builds().mean_left(age, kEnoughOfAny).value_or(std::max(mean_age_, age / 2));
}

Duration Forecast::time_to_end(std::span<const Pod* const> builds) {
  // An anchor outlasts its followers.
  const bool has_anchor = std::ranges::any_of(builds, [](const Pod* pod) { return pod->work->role == Role::Anchor; });
  // Each time left is only a mean, so the last of several ends later than the longest, and sooner than their sum.
  double squares = 0;
  for (const Pod* build : builds) {
    if (has_anchor && build->work->role == Role::Follower) continue;
    squares += std::pow(static_cast<double>(time_left(*build).count()), 2);
  }
  return Duration{std::llround(std::sqrt(squares))};
}

}  // namespace stepdown
