#include "tests/simulation/generate.hpp"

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

Faults random_faults(Chance& chance) {
  return {.api_error = chance.pick({0.0, 0.02, 0.2}),
          .cloud_error = chance.pick({0.0, 0.05, 0.3}),
          .bad_launch = chance.pick({0.0, 0.03, 0.2}),
          .node_outage = chance.pick({0.0, 0.1}),
          .watch_lag = chance.pick<Duration>({0s, 2s, 25s}),
          .view_lag = chance.pick<Duration>({0s, 5s, 25s}),
          .bind_lag = chance.pick<Duration>({0s, 4s}),
          .crash_every = chance.pick<Duration>({0s, 3h, 5min})};
}

Policy random_policy(Chance& chance) {
  Policy policy;
  policy.up.expanders = {chance.pick({Expander::LeastWaste, Expander::Random, Expander::MostPods})};
  policy.up.balance.enabled = chance.one_in(3);
  policy.down.retire = !chance.one_in(3);
  policy.down.unneeded_time = chance.pick<Duration>({0s, 1min, 10min});
  policy.down.delay_after_add = chance.pick<Duration>({0s, 10min});
  policy.down.delays_per_group = chance.one_in(2);
  policy.down.utilization_threshold = chance.pick({0.5, 0.9});
  policy.down.max_drain_parallelism = chance.pick({1, 4});
  policy.down.removal.cordon = chance.one_in(2);
  return policy;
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
      arrival.tasks.push_back({1 + chance.below(traffic.most_cores), takes});
    }
    arrival.tolerates_everything = tasks == 1 && chance.happens(traffic.tolerant);
  }
  return all;
}

Scenario rough_scenario(std::uint64_t seed, Duration length) {
  Chance chance{seed};
  Scenario scenario{.seed = seed,
                    .length = length,
                    .scheduler_packs = chance.one_in(4),
                    .faults = random_faults(chance),
                    .scan_interval = chance.one_in(10) ? 10s : chance.pick<Duration>({1min, 2min}),
                    .policy = random_policy(chance)};
  for (int left = 1 + chance.below(3); left > 0; --left) {
    const int min = chance.below(2);
    scenario.groups.push_back({Symbol{fmt::format("g{}", left)}, min, min + 2 + chance.below(6), chance.pick({4, 8}),
                               chance.pick<Duration>({20s, 4min})});
  }
  for (int left = chance.below(3); left > 0; --left)
    scenario.services.push_back({1 + chance.below(3), chance.pick({0, 1, 1, 2})});
  const Traffic traffic{.shape = chance.pick({Shape::Steady, Shape::Tides, Shape::Bursts}),
                        .mean_gap = chance.pick<Duration>({6min, 15min}),
                        .most_cores = 4,
                        .pipelines = chance.pick({0.0, 0.2}),
                        .tolerant = chance.pick({0.0, 0.3})};
  scenario.arrivals = arrivals(traffic, length, chance);
  return scenario;
}

Scenario calm_scenario(std::uint64_t seed, Duration length, const Traffic& traffic) {
  Chance chance{seed};
  return {.seed = seed, .length = length, .groups = {{"ci", 1, 200}}, .arrivals = arrivals(traffic, length, chance)};
}

}  // namespace stepdown::simulation
