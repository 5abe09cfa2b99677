#include "tests/simulation/traffic.hpp"

namespace stepdown::simulation {
namespace {

constexpr double kPeak = 10;

// From 1 to kPeak.
double intensity(Shape shape, Duration at) {
  switch (shape) {
    case Shape::Steady: return 1;
    case Shape::Tides: return 1 + 5 * std::pow(std::sin(std::numbers::pi * to_seconds(at) / to_seconds(3h)), 6);
    case Shape::Bursts: return at % 2h < 10min ? kPeak : 1;
  }
  return 1;
}

// The jobs of a scale set are all of one size, which the odd sets state. A few runners are idle for long.
void make_runner(Arrival& arrival, Chance& chance) {
  Task& job = arrival.tasks.front();
  job.request.cpu -= Quantity::millis(500);
  job.delay = chance.one_in(20) ? 20min : 15s;
  arrival.is_runner = true;
  arrival.pipeline = fmt::format("runners-{}", job.request.cpu.to_units());
  arrival.declared = job.request.cpu.to_units() % 2 == 1 ? Declared::ByAnnotation : Declared::Nothing;
}

}  // namespace

std::vector<Arrival> arrivals(const Traffic& traffic, Duration length, Chance& chance) {
  std::vector<Arrival> all;
  const auto gap = std::chrono::round<Duration>(traffic.mean_gap / kPeak);
  for (Duration at = chance.until_next(gap); at < length; at += chance.until_next(gap)) {
    if (!chance.happens(intensity(traffic.shape, at) / kPeak)) continue;
    Arrival& arrival = all.emplace_back(Arrival{.at = at});
    const int tasks = chance.happens(traffic.pipelines) ? 2 + chance.below(3) : 1;
    for (int task = 0; task < tasks; ++task) {
      const Duration takes = std::min(chance.lognormal(traffic.median_task, 1), 10 * traffic.median_task);
      arrival.tasks.push_back({{Quantity::units(1 + chance.below(traffic.max_cores))}, takes});
      if (task > 0) arrival.tasks.back().after = task - 1;
    }
    arrival.pipeline = fmt::format("of-{}-tasks", tasks);
    if (chance.happens(traffic.urgent)) arrival.priority = 1000;
    if (tasks == 1 && chance.happens(traffic.runners)) {
      make_runner(arrival, chance);
    } else {
      arrival.tolerates_everything = tasks == 1 && chance.happens(traffic.tolerant);
    }
  }
  return all;
}

TestScenario calm_scenario(std::uint64_t seed, Duration length, const Traffic& traffic) {
  Chance chance{seed};
  return {{.seed = seed, .length = length, .groups = {{"ci", 1, 200}}, .arrivals = arrivals(traffic, length, chance)}};
}

}  // namespace stepdown::simulation
