// ./dev simulate [DAYS [FIRST_SEED [HOURS]]]: one rough cluster-day for each seed. A single day is traced.

#include <fmt/format.h>

#include "tests/simulation/rough_scenario.hpp"
#include "tests/simulation/trace.hpp"

int main(int argc, char** argv) {
  using namespace stepdown;
  const std::uint64_t days = argc > 1 ? std::stoull(argv[1]) : 100;
  const std::uint64_t first = argc > 2 ? std::stoull(argv[2]) : 1;
  const std::chrono::hours length{argc > 3 ? std::stoi(argv[3]) : 24};

  simulation::TestResult sum;
  std::size_t builds = 0;
  int failed = 0;
  for (std::uint64_t seed = first; seed < first + days; ++seed) {
    simulation::TestScenario scenario = simulation::rough_scenario(seed, length);
    if (days == 1) {
      scenario.on_pass = simulation::Trace{};
      scenario.on_event = [&](Time at, std::string_view what) {
        fmt::print("{} {}\n", format_duration(at - scenario.start), what);
      };
      const simulation::Lags& lags = scenario.faults.lags;
      fmt::print("a scan every {}; watches lag by up to {}, bindings by {} and calls by {}\n",
                 format_duration(scenario.policy.scan_interval), format_duration(lags.watch_lag),
                 format_duration(lags.bind_lag), format_duration(lags.api_latency));
    }
    const simulation::TestResult day = run_audited(scenario);
    if (!day.broken_promises.empty()) {
      ++failed;
      fmt::print("seed {} {}\n", seed, day.broken_promises.front());
      std::fflush(stdout);
    }
    builds += day.waits.size();
    sum.passes += day.passes;
    sum.nodes_removed += day.nodes_removed;
    sum.unregistered_removed += day.unregistered_removed;
    for (const auto& [end, count] : day.removals) sum.removals[end] += count;
    sum.failovers += day.failovers;
    sum.pauses += day.pauses;
    sum.evictions += day.evictions;
    sum.crashes += day.crashes;
    sum.bookings += day.bookings;
    sum.preemptions += day.preemptions;
    sum.nodes_found_sick += day.nodes_found_sick;
    sum.interruptions += day.interruptions;
    sum.placeholders += day.placeholders;
    sum.jobs_refused += day.jobs_refused;
    for (const auto& [excuse, count] : day.excuses) sum.excuses[excuse] += count;
  }
  fmt::print("{} cluster-days: {} passes, {} builds, {} evictions, {} crashes, {} failovers, {} pauses\n", days,
             sum.passes, builds, sum.evictions, sum.crashes, sum.failovers, sum.pauses);
  fmt::print("{} machines removed, {} of them with no node; {} removals aborted, {} in doubt\n", sum.nodes_removed,
             sum.unregistered_removed, sum.removals[RemovalEnd::Aborted], sum.removals[RemovalEnd::InDoubt]);
  fmt::print("{} runs booked, {} jobs refused by a kubelet, {} preemptions\n", sum.bookings, sum.jobs_refused,
             sum.preemptions);
  fmt::print("{} nodes found sick, {} interrupted; {} placeholders beside a neighbour\n", sum.nodes_found_sick,
             sum.interruptions, sum.placeholders);
  // A few days are too small a sample for the ceilings.
  constexpr std::uint64_t kLeastDays = 1000;
  int above_ceiling = 0;
  for (const auto& [excuse, name, ceiling] : simulation::kExcuseCeilings) {
    const double per_day = sum.excuses[excuse] / static_cast<double>(days);
    const bool is_above = days >= kLeastDays && per_day > ceiling;
    above_ceiling += is_above ? 1 : 0;
    fmt::print("{:8.3f} a day (at most {}){}: {}\n", per_day, ceiling, is_above ? ", TOO MANY" : "", name);
  }
  fmt::print("days with a broken promise: {}\n", failed);
  return failed + above_ceiling == 0 ? 0 : 1;
}
