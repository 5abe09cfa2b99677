#pragma once

#include "core/fit/ledger.hpp"

namespace stepdown {

// Whether the pod would fit one of the nodes that it is pinned to, once the builds there had ended, but for those
// that it must be beside. Leaves the ledger as it was.
[[nodiscard]] bool fits_once_builds_end(Ledger& ledger, const Pod& pod, const Pin& pin);

}  // namespace stepdown
