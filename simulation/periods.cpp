#include "simulation/periods.hpp"

namespace stepdown::simulation {

void play_periods(World& world, Cloud& cloud) {
  const Scenario& scenario = world.scenario;
  for (int period = 1; period <= kPeriods; ++period) {
    const Duration length = scenario.start + scenario.length * period / kPeriods - world.clock.now();
    const double paid_before = world.result.node_hours();
    world.clock.run_for(length);
    cloud.bill();
    world.result.mean_nodes.push_back(length > 0s ? (world.result.node_hours() - paid_before) / to_hours(length) : 0);
  }
}

}  // namespace stepdown::simulation
