#pragma once

#include "core/cluster/group.hpp"
#include "core/scaleup/policy.hpp"

namespace stepdown {

// Logs each group that the price table names and the provider does not have. Does nothing without a table.
void warn_of_unknown_groups(const ScaleUpPolicy& policy, const CloudView& view);

}  // namespace stepdown
