#pragma once

// The promise that a run whose demand was known keeps its room. It sees only what the models know.

#include "tests/simulation/audited_kubernetes.hpp"

namespace stepdown::simulation {

// Why the follower may have no room beside its anchor, or nothing if the promise is broken.
[[nodiscard]] std::optional<Excuse> excuse_for_no_room(const Pod& follower, const AuditedKubernetes& kubernetes,
                                                       const TestWorld& world);

// Counts the excuse, or notes the broken promise.
void audit_no_room(const Pod& follower, const AuditedKubernetes& kubernetes, TestWorld& world);

// The same for a booked anchor that the scheduler has found no node for, and that may therefore preempt a build.
void audit_refusal(const Pod& anchor, const AuditedKubernetes& kubernetes, TestWorld& world);

}  // namespace stepdown::simulation
