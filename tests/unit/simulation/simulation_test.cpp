#include <algorithm>

#include "tests/simulation/rough_scenario.hpp"
#include "tests/simulation/traffic.hpp"
#include "tests/unit/support/print.hpp"
#include "tests/unit/support/random_cluster.hpp"

namespace stepdown::simulation {
namespace {

Compute cores(int count) { return {Quantity::units(count)}; }

struct Comparison {
  double cost = 0;  // with retiring, over without
  double wait = 0;
};

Comparison compare_retiring(const Traffic& traffic, int runs) {
  std::array<Comparison, 2> sums;
  for (int seed = 1; seed <= runs; ++seed) {
    TestScenario scenario = calm_scenario(seed, 3h, traffic);
    for (const bool retire : {false, true}) {
      scenario.policy = policy_from_flags({"--scan-interval=20s", fmt::format("--retire-nodes={}", retire)});
      const TestResult result = run_audited(scenario);
      REQUIRE(result.broken_promises.empty());
      sums.at(retire).cost += result.node_hours();
      sums.at(retire).wait += to_seconds(result.mean_wait());
    }
  }
  return {sums[1].cost / sums[0].cost, sums[1].wait / sums[0].wait};
}

TEST_CASE("skipping idle time changes neither the bill nor the waits") {
  TestScenario scenario{{.length = 8h, .groups = {{"ci", 0, 10}}, .policy = policy_from_flags({})}};
  scenario.settles = false;
  scenario.arrivals.push_back({0s, {{cores(4), 7h}}});
  for (const Duration at : {1h, 3h, 6h}) {
    for (int build = 1; build <= 8; ++build) scenario.arrivals.push_back({at, {{cores(4), build * 3min}}});
  }
  const TestResult whole = run_audited(scenario);
  scenario.skips_idle_time = true;
  const TestResult skipping = run_audited(scenario);
  CHECK(skipping.node_hours() == doctest::Approx(whole.node_hours()).epsilon(0.002));
  CHECK(std::chrono::abs(skipping.mean_wait() - whole.mean_wait()) < 2s);
  CHECK(skipping.passes < whole.passes / 3);
}

TEST_CASE("the promises hold through faults, stale caches and crashes") {
  TestResult sum;
  for (const std::uint64_t seed : seeds(60)) {
    CAPTURE(seed);
    const TestResult result = run_audited(rough_scenario(seed, 6h));
    for (const std::string& broken : result.broken_promises) FAIL_CHECK(broken);
    sum.retirements += result.retirements;
    sum.placeholders += result.placeholders;
    sum.bookings += result.bookings;
    sum.replacements += result.replacements;
    sum.evictions += result.evictions;
    for (const auto& [end, count] : result.removals) sum.removals[end] += count;
    sum.unregistered_removed += result.unregistered_removed;
    sum.failovers += result.failovers;
    sum.pauses += result.pauses;
    sum.crashes += result.crashes;
    sum.nodes_unlike_template += result.nodes_unlike_template;
  }
  // Else the promises were never at stake.
  CHECK(std::min({sum.retirements, sum.bookings, sum.replacements, sum.evictions, sum.removals[RemovalEnd::Aborted],
                  sum.removals[RemovalEnd::InDoubt], sum.unregistered_removed, sum.crashes, sum.failovers, sum.pauses,
                  sum.nodes_unlike_template, sum.placeholders}) > 0);
}

TEST_CASE("the simulation sees the build that is lost when bindings take longer than the wait after the taint") {
  TestScenario scenario = calm_scenario(1, 24h, {.mean_gap = 3min, .median_task = 30s});
  scenario.groups = {{"ci", 0, 5}};
  scenario.faults.lags = {.watch_lag = 20s, .bind_lag = 4s};
  const auto promises_hold = [&](const std::string& delay) {
    scenario.policy = policy_from_flags({"--scale-down-unneeded-time=0s", "--scale-down-delay-after-add=0s",
                                         "--scale-down-linger-time=0s", "--node-delete-delay-after-taint=" + delay});
    return run_audited(scenario).broken_promises.empty();
  };
  CHECK_FALSE(promises_hold("0s"));
  CHECK(promises_hold("5s"));
}

TEST_CASE("the simulation sees a node bought again and again by a controller that neither waits nor remembers") {
  TestScenario scenario{{.length = 1h, .groups = {{"ci", 0, 20, plain_node(4), 20s}}}};
  scenario.arrivals = {{.tasks = {{cores(3), 1min}}, .needs_device = true}};
  GroupQuirks& group = scenario.quirks["ci"];
  SUBCASE("a late device") { group.device_delay = 10min; }
  SUBCASE("a boot taint") { group.boot_taint_time = 10min; }
  SUBCASE("a smaller node") { group.missing_cpu = Quantity::units(2); }
  std::vector<std::string> flags{"--scale-down-unneeded-time=0s", "--scale-down-delay-after-add=0s",
                                 "--scale-down-linger-time=0s"};
  scenario.policy = policy_from_flags(flags);
  const TestResult cured = run_audited(scenario);
  CHECK(cured.broken_promises.empty());
  CHECK(cured.nodes_added <= 2);  // a failure is forgotten once while the cluster settles

  flags.insert(flags.end(), {"--max-node-startup-time=0s", "--node-group-backoff-reset-timeout=0s"});
  scenario.policy = policy_from_flags(flags);
  CHECK(run_audited(scenario).broken_promises.at(0).find("grew again") != std::string::npos);
}

TEST_CASE("a burst of pipelines grows a pool of one node, and without the webhook the next burst finds room") {
  TestScenario scenario{{.length = 2h, .groups = {{"ci", 1, 20, plain_node(8)}}, .policy = policy_from_flags({})}};
  for (const Duration at : {5min, 20min}) {
    scenario.arrivals.insert(scenario.arrivals.end(), 6, Arrival{at, {{cores(1), 1min}, {cores(6), 5min, 0}}});
  }
  const TestResult booked = run_audited(scenario);
  CHECK(booked.broken_promises.empty());
  CHECK(booked.nodes_added == 6);
  CHECK(std::ranges::max(booked.waits) < 2min);

  scenario.has_webhook = false;
  const TestResult unbooked = run_audited(scenario);
  CHECK(unbooked.broken_promises.empty());
  CHECK(unbooked.nodes_added >= 6);
  CHECK(std::ranges::max(unbooked.waits) < 30min);  // on one node the last would wait 44
}

TEST_CASE("a step of the wall clock ends no timer") {
  TestScenario scenario{{.length = 3h, .groups = {{"ci", 0, 1}}}};
  scenario.faults.clock_step_every = 10min;
  scenario.policy = policy_from_flags({"--scan-interval=1m"});
  for (Duration at{}; at < 3h; at += 8min) scenario.arrivals.push_back({at, {{cores(12), 2min}}});
  CHECK(run_audited(scenario).nodes_added == 1);  // it is never idle for ten minutes
}

TEST_CASE("a seed always plays out alike") {
  const TestScenario scenario = rough_scenario(7, 3h);
  CHECK(run_audited(scenario).waits == run_audited(scenario).waits);
}

TEST_CASE("what `stepdown simulate` plays is what the audits check") {
  const TestScenario scenario = [] {
    TestScenario calm = calm_scenario(1, 2h, {.pipelines = 0.3});
    calm.policy = policy_from_flags({"--scan-interval=1m"});
    calm.settles = false;
    return calm;
  }();
  const RunResult plain = run(scenario);
  const TestResult audited = run_audited(scenario);
  CHECK(plain.waits == audited.waits);
  CHECK(plain.group_hours == audited.group_hours);
}

TEST_CASE("retiring lowers the bill of a tide of builds") {
  CHECK(compare_retiring({.shape = Shape::Tides}, 2).cost < 0.93);
}

TEST_CASE("pipelines wait little longer with retiring") {
  CHECK(compare_retiring({.shape = Shape::Tides, .mean_gap = 150s, .pipelines = 0.7}, 6).wait < 1.2);
}

}  // namespace
}  // namespace stepdown::simulation
