#include "core/model/pod.hpp"

namespace stepdown {

bool is_build(const Pod& pod) {
  const PodTraits& traits = *pod.traits;
  if (pod.finished() || traits.mirror || traits.safe_to_evict == SafeToEvict::Yes) return false;
  if (traits.safe_to_evict == SafeToEvict::OnCompletion) return true;
  // An engine knows better than restartPolicy: a runner may restart, and ARC's listener does not.
  return pod.work->role == Role::None ? traits.runs_to_completion : pod.work->role != Role::Service;
}

}  // namespace stepdown
