#pragma once

#include "cli/flags/command.hpp"
#include "core/cluster/policy.hpp"

namespace stepdown {

// The flags that both directions of scaling read: which nodes, total limits, health and back-off.
void add_cluster_policy_flags(Command& command, ClusterPolicy& policy);

}  // namespace stepdown
