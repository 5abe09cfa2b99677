#pragma once

#include <variant>

#include "core/scaledown/steering.hpp"

namespace stepdown {

// A change to the cluster that is one call and is safe to lose, since the next pass asks for it again.
using ClusterWrite = std::variant<Retaint>;

}  // namespace stepdown
