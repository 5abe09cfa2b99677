#include "core/profiles/recommend.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>
#include <unordered_map>

namespace stepdown {
namespace {

// As general-purpose machines have them.
constexpr double kGibPerCore = 4;

ProfileKey job_of(const PastBuild& build) { return {build.ns, Subject::Job, build.job}; }

BuildRecord record_of(const PastBuild& build) {
  const Size requested = Size::of(build.cpu, build.memory);
  return {.duration = build.duration.value_or(1h),
          .usage = {.requested = requested,
                    .given = requested,
                    .used = Size::of(build.cpu_used.value_or(Quantity{}), build.memory_peak.value_or(Quantity{})),
                    .failure = build.oom_killed ? Failure::OomKilled : Failure::None}};
}

// The positions of the builds that name a job, by arrival.
std::vector<std::size_t> in_order_of_arrival(std::span<const PastBuild> history) {
  std::vector<std::size_t> order(history.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::erase_if(order, [&](std::size_t row) { return history[row].job.empty(); });
  std::ranges::stable_sort(order, {}, [&](std::size_t row) { return history[row].arrival; });
  return order;
}

// There must be some builds.
Recommendation recommend_for(const ProfileKey& key, Engine engine, std::span<const BuildRecord> builds,
                             bool may_raise) {
  const Estimate estimate =
      estimate_usage(builds.last(std::min(builds.size(), kMaxBuildRecords)), builds.back().usage.requested);
  Recommendation made{key.ns, key.name, engine, estimate, estimate.next_request(may_raise, kBuildsPerControl + 1)};
  for (const BuildRecord& build : builds) {
    if (build.usage.requested != estimate.requested) continue;
    ++made.builds;
    made.hours += to_seconds(build.duration) / 3600;
  }
  return made;
}

void sort_by_waste(std::vector<Recommendation>& all) {
  std::ranges::sort(all, {}, [](const Recommendation& each) {
    return std::tuple{-(each.core_hours() + each.gib_hours() / kGibPerCore), each.ns, each.job};
  });
}

}  // namespace

double Recommendation::core_hours() const { return (estimate.requested.cpu() - request.cpu()).to_double() * hours; }

double Recommendation::gib_hours() const {
  return (estimate.requested.memory() - request.memory()).to_double() / 0x1p30 * hours;
}

std::vector<Recommendation> recommend(std::span<const ProfilePtr> profiles, bool may_raise) {
  std::vector<Recommendation> all;
  for (const ProfilePtr& profile : profiles) {
    if (profile->key.subject != Subject::Job || profile->builds.empty()) continue;
    all.push_back(recommend_for(profile->key, profile->engine, profile->builds, may_raise));
  }
  sort_by_waste(all);
  return all;
}

std::vector<Recommendation> recommend(std::span<const PastBuild> history, bool may_raise) {
  std::unordered_map<ProfileKey, std::vector<BuildRecord>> jobs;
  for (const std::size_t row : in_order_of_arrival(history))
    jobs[job_of(history[row])].push_back(record_of(history[row]));
  std::vector<Recommendation> all;
  all.reserve(jobs.size());
  for (const auto& [key, builds] : jobs) all.push_back(recommend_for(key, Engine::None, builds, may_raise));
  sort_by_waste(all);
  return all;
}

std::vector<PastBuild> backtest(std::span<const PastBuild> history, bool may_raise) {
  std::vector<PastBuild> sized(history.begin(), history.end());
  std::unordered_map<ProfileKey, std::vector<BuildRecord>> jobs;
  std::unordered_map<ProfileKey, std::uint64_t> arrived;
  std::multimap<Duration, const PastBuild*> running;  // by their end
  for (const std::size_t row : in_order_of_arrival(history)) {
    const PastBuild& build = history[row];
    while (!running.empty() && running.begin()->first < build.arrival) {
      const PastBuild& ended = *running.begin()->second;
      append_record(jobs[job_of(ended)], record_of(ended), kMaxBuildRecords);
      running.erase(running.begin());
    }
    running.emplace(build.duration ? build.arrival + *build.duration : Duration::min(), &build);

    const Size requested = Size::of(build.cpu, build.memory);
    const std::uint64_t draw = ++arrived[job_of(build)];
    const Size next = estimate_usage(jobs[job_of(build)], requested).next_request(may_raise, draw);
    if (next.millicores != requested.millicores) sized[row].cpu = next.cpu();
    if (next.mebibytes != requested.mebibytes) sized[row].memory = next.memory();
  }
  return sized;
}

}  // namespace stepdown
