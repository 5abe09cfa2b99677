#include "simulation/scenario.hpp"

#include <numeric>

#include "simulation/controllers.hpp"
#include "simulation/settling.hpp"
#include "simulation/users.hpp"

namespace stepdown::simulation {

Duration RunResult::mean_wait() const {
  return std::reduce(waits.begin(), waits.end()) / std::max<std::ptrdiff_t>(std::ssize(waits), 1);
}

RunResult run(const Scenario& scenario) {
  World world{scenario};
  Kubernetes kubernetes{world};
  Cloud cloud{world, kubernetes};
  Users users{world, kubernetes};
  Controllers controllers{world, kubernetes, cloud};

  world.clock.run_for(scenario.length);
  cloud.bill();
  settle(world, kubernetes, cloud);
  return std::move(world.result);
}

}  // namespace stepdown::simulation
