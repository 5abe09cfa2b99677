#pragma once

// The promise that a run whose demand was known keeps its room. It sees only what the models know.

#include "simulation/kubernetes.hpp"

namespace stepdown::simulation {

// Why the follower may have no room beside its anchor, or nothing if the promise is broken.
[[nodiscard]] std::optional<Excuse> excuse_for_no_room(const Pod& follower, const Kubernetes& kubernetes,
                                                       const World& world);

// Counts the excuse, or notes the broken promise.
void audit_no_room(const Pod& follower, const Kubernetes& kubernetes, World& world);

// A pod may preempt for room that it really needs, as the cluster's priorities allow. An anchor needs next to none.
void audit_preemption(const Pod& pod, const Pod& victim, const Kubernetes& kubernetes, World& world);

}  // namespace stepdown::simulation
