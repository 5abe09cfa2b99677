#include "simulation/study/load.hpp"

#include "core/model/error.hpp"
#include "tests/unit/support/print.hpp"

namespace stepdown::simulation {
namespace {

const std::vector<GroupSpec> kSixteenCores{{"ci", 1, 10}};

PastBuild past_build(Duration arrival, std::optional<Duration> duration, int cores = 1, const Symbol& run = {}) {
  PastBuild build{.arrival = arrival, .duration = duration, .cpu = Quantity::units(cores)};
  build.run = run;
  return build;
}

}  // namespace

TEST_CASE("a load starts at its first arrival, and counts what it cannot play") {
  const std::vector history{past_build(2h, 10min), past_build(1h, 5min), past_build(90min, std::nullopt),
                            past_build(100min, 1min, 64)};
  const Load whole = make_load(history, kSixteenCores, std::nullopt);
  CHECK(std::tuple{whole.origin, whole.length, whole.builds.size()} == std::tuple{1h, 70min, std::size_t{2}});
  CHECK(std::pair{whole.too_large, whole.without_duration} == std::pair<std::size_t, std::size_t>{1, 1});
  CHECK(make_load(history, kSixteenCores, 20min).builds.size() == 1);
  CHECK_THROWS_WITH((void)make_load({history[3]}, kSixteenCores, {}), doctest::Contains("1 are larger than any node"));
}

TEST_CASE("in a pinned run, a build waits for the last that had ended before it came") {
  const std::vector builds{past_build(0s, 1min, 1, "run"), past_build(10s, 5min, 1, "run"),
                           past_build(70s, 1min, 1, "run")};
  CHECK(arrivals_of(builds, false).size() == 3);
  const std::vector<Task> tasks = arrivals_of(builds, true).at(0).tasks;
  CHECK_FALSE(tasks.at(1).after);
  CHECK(tasks.at(2).after == 0);
  CHECK(tasks.at(2).delay == 10s);
}

}  // namespace stepdown::simulation
