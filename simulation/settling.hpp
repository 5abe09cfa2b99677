#pragma once

#include "simulation/cloud.hpp"

namespace stepdown::simulation {

// Once nothing arrives and nothing fails, the builds must end and the controller must fall silent, leaving no mark, no
// empty node that it could remove, and no pod that it could help.
void settle(World& world, const Kubernetes& kubernetes, const Cloud& cloud);

}  // namespace stepdown::simulation
