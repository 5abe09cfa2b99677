#include "core/scaledown/forecast.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace stepdown {
namespace {

constexpr std::size_t kMaxFollowed = 2000;
constexpr std::size_t kMaxRuns = 2000;
constexpr std::size_t kEnoughOfOneTask = 3;
constexpr std::size_t kEnoughOfAny = 10;

Symbol task_of(const Pod& build) {
  const Symbol& job = build.work->job;
  return job.empty() ? Symbol{} : Symbol{build.ns.str() + "/" + job.str()};
}

}  // namespace

void BuildHistory::observe(std::span<const Pod* const> builds, Time now) {
  Duration ages{};
  for (const Pod* build : builds) {
    ages += std::max(now - build->running_since(), Duration{});
    if (const auto known = followed_.find(build->uid); known != followed_.end()) {
      known->second.seen = now;
    } else if (followed_.size() < kMaxFollowed && !build->work->placeholder) {
      followed_.emplace(build->uid, Followed{task_of(*build), build->running_since(), now});
    }
  }
  mean_age_ = ages / std::max<std::int64_t>(std::ssize(builds), 1);

  const std::size_t ended = std::erase_if(followed_, [&](const auto& entry) {
    const Followed& build = entry.second;
    if (build.seen != now) runs_.push_back({build.task, build.seen - build.started});
    return build.seen != now;
  });
  while (runs_.size() > kMaxRuns) runs_.pop_front();
  if (ended > 0) index();
}

void BuildHistory::index() {
  by_task_.clear();
  for (const Run& run : runs_) {
    by_task_[{}].sorted.push_back(run.length);
    if (!run.task.empty()) by_task_[run.task].sorted.push_back(run.length);
  }
  for (auto& [task, lengths] : by_task_) {
    std::ranges::sort(lengths.sorted);
    lengths.tail_sums.resize(lengths.sorted.size());
    std::partial_sum(lengths.sorted.rbegin(), lengths.sorted.rend(), lengths.tail_sums.rbegin());
  }
}

std::optional<Duration> BuildHistory::Lengths::mean_left(Duration age, std::size_t least_runs) const {
  const auto first = std::ranges::upper_bound(sorted, age) - sorted.begin();
  const auto longer = std::ssize(sorted) - first;
  if (longer < static_cast<std::ptrdiff_t>(least_runs)) return std::nullopt;
  return tail_sums[first] / longer - age;
}

Duration BuildHistory::time_left(const Pod& build, Time now) const {
  const Duration age = now - build.running_since();
  const auto among = [&](const Symbol& task, std::size_t least_runs) {
    const auto found = by_task_.find(task);
    return found != by_task_.end() ? found->second.mean_left(age, least_runs) : std::nullopt;
  };
  if (const Symbol task = by_task_.size() > 1 ? task_of(build) : Symbol{}; !task.empty()) {
    if (const auto left = among(task, kEnoughOfOneTask)) return *left;
  }
  // In a steady stream of builds, the mean time left equals the mean age. One that is far older may well be hung.
  return among({}, kEnoughOfAny).value_or(std::max(mean_age_, age / 2));
}

Duration BuildHistory::time_to_end(std::span<const Pod* const> builds, Time now) const {
  // Each time left is only a mean, so the last of several ends later than the longest, and sooner than their sum.
  double squares = 0;
  for (const Pod* build : builds) squares += std::pow(static_cast<double>(time_left(*build, now).count()), 2);
  return Duration{std::llround(std::sqrt(squares))};
}

}  // namespace stepdown
