#include "core/fit/prefetch.hpp"

namespace stepdown {

void prefetch(std::span<const Pod* const> pods) {
  for (const Pod* pod : pods) {
    __builtin_prefetch(&pod->ns);
    __builtin_prefetch(&pod->spec);
    __builtin_prefetch(&pod->phase);
  }
  for (const Pod* pod : pods) {
    __builtin_prefetch(&*pod->labels);
    __builtin_prefetch(&*pod->traits);
    __builtin_prefetch(&pod->traits->undecodable);
    __builtin_prefetch(&pod->spec->request);
    __builtin_prefetch(&pod->spec->request.others);
    __builtin_prefetch(&pod->spec->priority);
  }
  for (const Pod* pod : pods) __builtin_prefetch(std::to_address(pod->labels->begin()));
}

}  // namespace stepdown
