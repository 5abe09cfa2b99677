#include "tests/simulation/test_scenario.hpp"

#include "simulation/periods.hpp"
#include "simulation/users.hpp"
#include "tests/simulation/audited_cloud.hpp"
#include "tests/simulation/faulty_controllers.hpp"
#include "tests/simulation/neighbour.hpp"
#include "tests/simulation/settling.hpp"
#include "tests/simulation/wait_audit.hpp"

namespace stepdown::simulation {

TestResult run_audited(const TestScenario& scenario) {
  TestWorld world{scenario};
  AuditedKubernetes kubernetes{world};
  AuditedCloud cloud{world, kubernetes};
  cloud.start();
  Neighbour neighbour{world, kubernetes, cloud};
  Users users{world, kubernetes};
  FaultyControllers controllers{world, kubernetes, cloud};
  WaitAudit waits{world, kubernetes, cloud};
  play_periods(world, cloud);
  if (scenario.settles) settle(world, kubernetes, cloud);
  users.count_unfinished_waits();
  return {std::move(world.result), std::move(world.findings)};
}

}  // namespace stepdown::simulation
