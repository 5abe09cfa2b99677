#pragma once

// The node groups that a provider could make for pods that fit none.

#include <vector>

#include "core/machine/machine.hpp"

namespace stepdown {

inline constexpr int kMaxPool = 1000;

// What some pending pods ask of a node.
struct PoolRequirements {
  Labels labels;
  std::vector<Taint> taints;
  int gpus = 0;  // at least
};

struct PoolCatalog {
  virtual ~PoolCatalog() = default;

  // A Node for each pool that would meet the requirements. Its name is the pool's, and depends only on what the pool
  // would be, so asking twice makes one pool.
  [[nodiscard]] virtual std::vector<NodePtr> template_nodes(const PoolRequirements& wanted) const = 0;
};

}  // namespace stepdown
