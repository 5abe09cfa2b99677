// ./dev simulate [DAYS [FIRST_SEED]]: one rough cluster-day for each seed.

#include <fmt/format.h>

#include "tests/simulation/rough_scenario.hpp"

int main(int argc, char** argv) {
  using namespace stepdown;
  const std::uint64_t days = argc > 1 ? std::stoull(argv[1]) : 100;
  const std::uint64_t first = argc > 2 ? std::stoull(argv[2]) : 1;

  simulation::RunResult sum;
  std::size_t builds = 0;
  int failed = 0;
  for (std::uint64_t seed = first; seed < first + days; ++seed) {
    const simulation::RunResult day = run(simulation::rough_scenario(seed, 24h));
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
  }
  fmt::print("{} cluster-days: {} passes, {} builds, {} evictions, {} crashes, {} failovers, {} pauses\n", days,
             sum.passes, builds, sum.evictions, sum.crashes, sum.failovers, sum.pauses);
  fmt::print("{} machines removed, {} of them with no node; {} removals aborted, {} in doubt\n", sum.nodes_removed,
             sum.unregistered_removed, sum.removals[RemovalEnd::Aborted], sum.removals[RemovalEnd::InDoubt]);
  fmt::print("days with a broken promise: {}\n", failed);
  return failed == 0 ? 0 : 1;
}
