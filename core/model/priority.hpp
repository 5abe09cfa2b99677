#pragma once

#include <cstdint>

namespace stepdown {

// That of the built-in class system-node-critical.
inline constexpr std::int32_t kNodeCriticalPriority = 2'000'001'000;

}  // namespace stepdown
