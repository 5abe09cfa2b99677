#pragma once

// What a command needs next, judged from the fleet as it has just been read. No I/O and no memory, so a retry, or a
// successor after a crash, comes to the same answer.

#include <memory>
#include <variant>

#include "controller/providers/clusterapi/fleet.hpp"

namespace stepdown::capi {

// Mark the victim, if any; lift the stale marks; then set replicas, unless the group has changed since it was read.
struct Write {
  int replicas = 0;
  std::shared_ptr<const Machine> victim;
  All<Machine> stale_marks;
};

// Cluster API has yet to catch up with an earlier change. A deletion never waits, as its node's recheck would age.
struct Wait {
  ProviderFault why;
};

using Step = std::variant<Outcome, Wait, Write>;

[[nodiscard]] Step next_step(const Fleet& fleet, const Resize& resize);
// `as_seen` is what the view said of the instance when its deletion was decided.
[[nodiscard]] Step next_step(const Fleet& fleet, const DeleteInstance& deletion, Registration as_seen);

}  // namespace stepdown::capi
