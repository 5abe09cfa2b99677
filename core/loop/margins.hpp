#pragma once

#include "core/loop/pass.hpp"

namespace stepdown {

// The policy with the safety margins that no flag sets. They grow with --scan-interval. A short one lowers them only
// for the simulated provider: a real cloud is no faster for being asked more often.
[[nodiscard]] Policy with_margins(Policy policy);

}  // namespace stepdown
