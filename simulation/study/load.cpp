#include "simulation/study/load.hpp"

#include <algorithm>
#include <map>

#include "core/model/error.hpp"

namespace stepdown::simulation {
namespace {

Task task_of(const PastBuild& build) {
  return {.request = {build.cpu, build.memory},
          .length = build.duration.value(),
          .job = build.job.empty() || build.ns.empty() ? build.job : fmt::format("{}/{}", build.ns, build.job)};
}

// A run's tasks so far.
struct RunSoFar {
  std::size_t arrival = 0;
  std::multimap<Duration, std::size_t> by_end;
};

}  // namespace

Load make_load(std::vector<PastBuild> history, std::span<const GroupSpec> groups, std::optional<Duration> until) {
  Load load;
  std::ranges::stable_sort(history, {}, [](const PastBuild& build) {
    return std::tie(build.arrival, build.duration, build.cpu, build.memory, build.job, build.run);
  });
  if (!history.empty()) load.origin = history.front().arrival;
  for (PastBuild& build : history) {
    build.arrival -= load.origin;
    if (until && build.arrival >= *until) break;
    const auto has_room = [&](const GroupSpec& group) {
      return Compute{build.cpu, build.memory}.fits_in(Compute::of(group.node.allocatable));
    };
    if (!build.duration) {
      ++load.without_duration;
    } else if (std::ranges::none_of(groups, has_room)) {
      ++load.too_large;
    } else {
      load.length = std::max(load.length, build.arrival + *build.duration);
      load.builds.push_back(std::move(build));
    }
  }
  if (load.builds.empty()) {
    throw Error("no build can be played: {} have no duration, and {} are larger than any node", load.without_duration,
                load.too_large);
  }
  load.length = std::max<Duration>(until.value_or(load.length), 1s);
  if (load.length > kMaxHistorySpan) {
    throw Error("the builds span {}, and the limit is {}; look for a wrong date, or give a shorter --until",
                format_age(load.length), format_age(kMaxHistorySpan));
  }
  return load;
}

std::vector<Arrival> arrivals_of(std::span<const PastBuild> builds, bool pin_runs) {
  std::vector<Arrival> arrivals;
  std::map<std::pair<Symbol, Symbol>, RunSoFar> runs;
  for (const PastBuild& build : builds) {
    Task task = task_of(build);
    if (!pin_runs || build.run.empty()) {
      arrivals.push_back({build.arrival, {std::move(task)}});
      continue;
    }
    const auto [known, is_new] = runs.try_emplace({build.ns, build.run}, RunSoFar{arrivals.size()});
    if (is_new) arrivals.push_back({.at = build.arrival, .pipeline = task.job});
    RunSoFar& run = known->second;
    Arrival& arrival = arrivals[run.arrival];
    task.delay = build.arrival - arrival.at;
    if (const auto later = run.by_end.upper_bound(build.arrival); later != run.by_end.begin()) {
      task.after = std::prev(later)->second;
      task.delay = build.arrival - std::prev(later)->first;
    }
    run.by_end.emplace(build.arrival + task.length, arrival.tasks.size());
    arrival.tasks.push_back(std::move(task));
  }
  return arrivals;
}

std::vector<double> means_by_period(std::span<const Usage> usages, Duration length,
                                    const std::function<double(const Compute&)>& measure) {
  std::map<Duration, Compute> changes;
  for (const Usage& usage : usages) {
    changes[std::max(usage.from, Duration{})] += usage.amount;
    changes[std::max(usage.to, Duration{})] += Compute{} - usage.amount;
  }
  std::vector<double> means;
  Compute in_use;
  Duration now{};
  auto next = changes.begin();
  for (int period = 1; period <= kPeriods; ++period) {
    const Duration start = now;
    const Duration end = length * period / kPeriods;
    double sum = 0;
    while (now < end) {
      for (; next != changes.end() && next->first <= now; ++next) in_use += next->second;
      const Duration until = next != changes.end() ? std::min(next->first, end) : end;
      sum += measure(in_use) * to_seconds(until - now);
      now = until;
    }
    means.push_back(end > start ? sum / to_seconds(end - start) : 0);
  }
  return means;
}

}  // namespace stepdown::simulation
