#pragma once

#include "tests/simulation/audited_kubernetes.hpp"
#include "tests/simulation/faulty_cloud.hpp"

namespace stepdown::simulation {

// Once nothing arrives and nothing fails, the builds must end and the controller must fall silent, leaving no mark, no
// empty node that it could remove, and no pod that it could help.
void settle(TestWorld& world, const AuditedKubernetes& kubernetes, const FaultyCloud& cloud);

}  // namespace stepdown::simulation
