#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "core/fit/node_id.hpp"

namespace stepdown {

// What ties a pod to particular machines, so that no new node could help it.
struct Pin {
  enum class Cause : std::uint8_t { HostName, PodAffinity, AffinityAssistant, LocalVolume };

  Cause cause = Cause::HostName;
  std::vector<NodeId> nodes;  // present, in order; the pod need not fit them, and there may be none
  bool operator==(const Pin&) const = default;
};

[[nodiscard]] std::string_view name_of(Pin::Cause cause);
// Completes "pinned by ...".
[[nodiscard]] std::string_view describe(Pin::Cause cause);
// What an operator can do for such a pod that waits.
[[nodiscard]] std::string_view cure(Pin::Cause cause);

}  // namespace stepdown
