#pragma once

// Whether a node takes pods and, if not, whether to wait for it.

#include <cstdint>
#include <unordered_set>

#include "core/cluster/policy.hpp"
#include "core/model/objects.hpp"

namespace stepdown {

enum class Readiness : std::uint8_t {
  Ready,
  NotStarted,  // new, and not ready yet
  Unready,
  BeingDeleted,  // its instance is going or gone
};

// Whether the taint only says that its node is still starting.
[[nodiscard]] bool is_startup_taint(const Taint& taint, const ClusterPolicy& policy);

class ReadinessRules {
 public:
  ReadinessRules(const All<ResourceSlice>& slices, Symbol gpu_label, const ClusterPolicy& policy, Time now);

  // Never BeingDeleted. `was_ready` says that an earlier pass found the node Ready.
  [[nodiscard]] Readiness of(const Node& node, bool was_ready = false) const;
  // Whether the node is labelled as having GPUs, and offers them neither as a resource nor through claims.
  [[nodiscard]] bool awaits_gpus(const Node& node) const;

 private:
  std::unordered_set<Symbol> nodes_with_slices_;
  Symbol gpu_label_;
  const ClusterPolicy& policy_;
  Time now_;
};

}  // namespace stepdown
