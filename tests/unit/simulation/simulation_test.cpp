#include <algorithm>

#include "simulation/traffic.hpp"
#include "tests/simulation/rough_scenario.hpp"
#include "tests/unit/support/print.hpp"
#include "tests/unit/support/random_cluster.hpp"

namespace stepdown::simulation {
namespace {

struct Comparison {
  double cost = 0;  // with retiring, over without
  double wait = 0;
};

Comparison compare_retiring(const Traffic& traffic, int runs) {
  std::array<Comparison, 2> sums;
  for (int seed = 1; seed <= runs; ++seed) {
    Scenario scenario = calm_scenario(seed, 3h, traffic);
    for (const bool retire : {false, true}) {
      scenario.policy = policy_from_flags({"--scan-interval=20s", fmt::format("--retire-nodes={}", retire)});
      const RunResult result = run(scenario);
      REQUIRE(result.broken_promises.empty());
      sums.at(retire).cost += result.node_hours;
      sums.at(retire).wait += to_seconds(result.mean_wait());
    }
  }
  return {sums[1].cost / sums[0].cost, sums[1].wait / sums[0].wait};
}

TEST_CASE("the promises hold through faults, stale caches and crashes") {
  RunResult sum;
  for (const std::uint64_t seed : seeds(60)) {
    CAPTURE(seed);
    const RunResult result = run(rough_scenario(seed, 6h));
    for (const std::string& broken : result.broken_promises) FAIL_CHECK(broken);
    sum.retirements += result.retirements;
    sum.evictions += result.evictions;
    for (const auto& [end, count] : result.removals) sum.removals[end] += count;
    sum.unregistered_removed += result.unregistered_removed;
    sum.failovers += result.failovers;
    sum.pauses += result.pauses;
    sum.crashes += result.crashes;
  }
  // Else the promises were never at stake.
  CHECK(std::min({sum.retirements, sum.evictions, sum.removals[RemovalEnd::Aborted], sum.removals[RemovalEnd::InDoubt],
                  sum.unregistered_removed, sum.crashes, sum.failovers, sum.pauses}) > 0);
}

TEST_CASE("the simulation sees the build that is lost when bindings take longer than the wait after the taint") {
  Scenario scenario = calm_scenario(1, 24h, {.mean_gap = 3min, .median_task = 30s});
  scenario.groups = {{"ci", 0, 5}};
  scenario.faults = {.watch_lag = 20s, .bind_lag = 4s};
  const auto promises_hold = [&](const std::string& delay) {
    scenario.policy = policy_from_flags({"--scale-down-unneeded-time=0s", "--scale-down-delay-after-add=0s",
                                         "--scale-down-linger-time=0s", "--node-delete-delay-after-taint=" + delay});
    return run(scenario).broken_promises.empty();
  };
  CHECK_FALSE(promises_hold("0s"));
  CHECK(promises_hold("5s"));
}

TEST_CASE("a seed always plays out alike") {
  const Scenario scenario = rough_scenario(7, 3h);
  CHECK(run(scenario).waits == run(scenario).waits);
}

TEST_CASE("retiring lowers the bill of a tide of builds") {
  CHECK(compare_retiring({.shape = Shape::Tides}, 2).cost < 0.93);
}

TEST_CASE("pipelines wait little longer with retiring") {
  CHECK(compare_retiring({.shape = Shape::Tides, .mean_gap = 150s, .pipelines = 0.7}, 6).wait < 1.2);
}

}  // namespace
}  // namespace stepdown::simulation
