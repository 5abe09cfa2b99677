#pragma once

// What a drain would mean for one pod. The first rule that applies decides.

#include <optional>
#include <variant>

#include "core/scaledown/budgets.hpp"
#include "core/scaledown/policy.hpp"

namespace stepdown {

// Whether its kubelet should have ended it by now, with time to spare.
[[nodiscard]] bool long_terminating(const Pod& pod, Time now);

// Whether it has no say in its node's fate. A build always has one, whatever its priority.
[[nodiscard]] bool is_negligible(const Pod& pod, std::int32_t expendable_cutoff, Time now);

// What protects the pod by its own account. Unlike the other rules, this can change while its node is drained.
[[nodiscard]] std::optional<BlockingPodReason> protection(const Pod& pod, Time now);

// A build of which no container has run, and whose eviction would harm nothing else.
[[nodiscard]] bool has_nothing_to_lose(const Pod& build);

// Whether the two are sure to have the same fate: they serve no CI engine, and differ in nothing that the rules read.
[[nodiscard]] bool are_like_replicas(const Pod& a, const Pod& b);

namespace fate {
struct GoesWithNode {};  // a DaemonSet's, a mirror pod, or a negligible one
struct Dropped {};       // evicted, and nothing makes it again
struct Moved {};         // evicted, and its successor needs a place
}  // namespace fate

using Fate = std::variant<fate::GoesWithNode, fate::Dropped, fate::Moved, BlockingPod>;

class DrainRules {
 public:
  DrainRules(const All<Workload>& workloads, Budgets& budgets, const DrainPolicy& policy,
             std::int32_t expendable_cutoff, Time now);

  // Whether a budget has room is not asked here: that depends on the rest of the plan.
  [[nodiscard]] Fate fate_of(const Pod& pod) const;
  // For a pod that may be evicted by its own account, such as a build that has nothing to lose.
  [[nodiscard]] Fate fate_of_evicted(const Pod& pod) const;
  // For a pod that is known not to block. If false, it is moved if it has a controller, and dropped if not.
  [[nodiscard]] bool goes_with_node(const Pod& pod) const;

 private:
  [[nodiscard]] std::optional<BlockingPod> check_owner(const Pod& pod) const;
  [[nodiscard]] std::optional<BlockingPod> check_unannotated(const Pod& pod) const;
  [[nodiscard]] std::optional<BlockingPod> check_eviction(const Pod& pod) const;

  ByIdentities<3, std::int32_t> replicas_;  // of each workload, by kind, namespace and name
  Budgets& budgets_;
  const DrainPolicy& policy_;
  std::int32_t expendable_cutoff_;
  Time now_;
};

}  // namespace stepdown
