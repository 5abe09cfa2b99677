#pragma once

#include <cstdint>

namespace stepdown {

// A node's place in a Ledger. Dense; the cluster's own nodes come first, in name order.
using NodeId = std::uint32_t;

}  // namespace stepdown
