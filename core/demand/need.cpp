#include "core/demand/need.hpp"

namespace stepdown {

Needs pending_needs(const All<Pod>& pods, std::int32_t expendable_cutoff) {
  Needs needs;
  for (const PodPtr& pod : pods) {
    if (pod->pending() && pod->scheduling != Scheduling::Gated && !pod->has_run_gate &&
        pod->spec->priority >= expendable_cutoff) {
      needs.push_back({pod.get(), Origin::Pending});
    }
  }
  return needs;
}

}  // namespace stepdown
