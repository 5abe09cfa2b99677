#include "core/fit/prefetch.hpp"

namespace stepdown {

void prefetch_between(const void* first, const void* last) {
  constexpr std::ptrdiff_t kCacheLine = 64;
  for (const auto* at = static_cast<const char*>(first); at < last; at += kCacheLine) __builtin_prefetch(at);
  __builtin_prefetch(last);
  asm volatile("");  // or GCC would drop a call that has no other effect
}

void prefetch_node(const Node& node) { prefetch_between(&node, &node + 1); }

void prefetch_pods(std::span<const Pod* const> pods) {
  for (const Pod* pod : pods) prefetch_between(pod, &pod->failure);
}

void prefetch_requests(std::span<const Pod* const> pods) {
  for (const Pod* pod : pods) {
    prefetch_between(&pod->spec->request.cpu, &pod->spec->request.others);
    __builtin_prefetch(&pod->spec->priority);
  }
}

void prefetch_specs(std::span<const Pod* const> pods) {
  for (const Pod* pod : pods) prefetch_between(&pod->spec->request, &pod->spec->node_group);
}

void prefetch_traits(std::span<const Pod* const> pods) {
  for (const Pod* pod : pods) prefetch_between(&pod->traits->controller, &pod->traits->safe_to_evict);
}

void prefetch_names(std::span<const Pod* const> pods) {
  for (const Pod* pod : pods) pod->name.prefetch();
}

void prefetch_labels(std::span<const Pod* const> pods) {
  for (const Pod* pod : pods) __builtin_prefetch(&*pod->labels);
  for (const Pod* pod : pods) __builtin_prefetch(std::to_address(pod->labels->begin()));
}

}  // namespace stepdown
