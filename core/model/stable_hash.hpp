#pragma once

#include <cstdint>
#include <string_view>

namespace stepdown {

// FNV-1a, for what is stored in the cluster. std::hash may differ from one build to the next.
[[nodiscard]] inline std::uint64_t stable_hash(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char letter : text) hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
  return hash;
}

}  // namespace stepdown
