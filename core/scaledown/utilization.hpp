#pragma once

#include <span>

#include "core/scaledown/verdict.hpp"

namespace stepdown {

struct UtilizationRules {
  std::optional<Symbol> gpu;  // on a GPU node, the only resource that counts
  bool ignore_daemonsets = false;
  bool ignore_mirror_pods = false;
};

// An ignored pod leaves both the requests and the allocatable.
[[nodiscard]] Utilization utilization(const Node& node, std::span<const Pod* const> pods,
                                      const UtilizationRules& rules);

}  // namespace stepdown
