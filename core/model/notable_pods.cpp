#include "core/model/notable_pods.hpp"

namespace stepdown {

NotablePods::NotablePods(const All<Pod>& pods) {
  for (const PodPtr& pod : pods) {
    if (pod->traits->protection != Protection::NotOurs) with_protection.push_back(pod.get());
    if (pod->finished()) continue;
    if (pod->pending()) pending.push_back(pod);
    if (pod->is_our_placeholder()) placeholders.push_back(pod.get());
    if (comes_with_node(*pod)) of_nodes.push_back(pod.get());
    const Role role = pod->work->role;
    if ((role == Role::Anchor || role == Role::Follower) && !pod->has_only_sidecars_left()) of_runs.push_back(&pod);
  }
}

}  // namespace stepdown
