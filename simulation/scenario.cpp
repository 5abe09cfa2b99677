#include "simulation/scenario.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "simulation/controllers.hpp"
#include "simulation/periods.hpp"
#include "simulation/users.hpp"

namespace stepdown::simulation {

Duration RunResult::mean_wait() const {
  return std::reduce(waits.begin(), waits.end()) / std::max<std::ptrdiff_t>(std::ssize(waits), 1);
}

Duration RunResult::p95_wait() const {
  if (waits.empty()) return {};
  std::vector<Duration> sorted = waits;
  const auto p95 = sorted.begin() + std::ssize(sorted) * 95 / 100;
  std::ranges::nth_element(sorted, p95);
  return *p95;
}

double RunResult::node_hours() const {
  double hours = 0;
  for (const double each : std::views::values(group_hours)) hours += each;
  return hours;
}

RunResult run(const Scenario& scenario) {
  World world{scenario};
  Kubernetes kubernetes{world};
  Cloud cloud{world, kubernetes};
  cloud.start();
  Users users{world, kubernetes};
  Controllers controllers{world, kubernetes, cloud};
  play_periods(world, cloud);
  users.count_unfinished_waits();
  return std::move(world.result);
}

}  // namespace stepdown::simulation
