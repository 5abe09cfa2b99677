#include "core/model/holding.hpp"

#include "core/model/stable_hash.hpp"

namespace stepdown {

Symbol closed_taint_value(const Symbol& node) {
  constexpr std::size_t kMaxLength = 63;
  if (node.str().size() <= kMaxLength) return node;
  return fmt::format("{:.46}-{:016x}", node.str(), stable_hash(node.str()));
}

}  // namespace stepdown
