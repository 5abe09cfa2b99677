#include "core/model/pod.hpp"

namespace stepdown {

bool is_affinity_assistant(const Pod& pod) {
  static const Requirement assistant{"app.kubernetes.io/component", Operator::In, {"affinity-assistant"}};
  return assistant.matches(*pod.labels);
}

bool is_build(const Pod& pod) {
  const PodTraits& traits = *pod.traits;
  if (pod.finished() || traits.mirror || traits.safe_to_evict == SafeToEvict::Yes) return false;
  return traits.runs_to_completion || traits.safe_to_evict == SafeToEvict::OnCompletion || is_affinity_assistant(pod);
}

}  // namespace stepdown
