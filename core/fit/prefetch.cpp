#include "core/fit/prefetch.hpp"

namespace stepdown {
namespace {

constexpr std::size_t kCacheLine = 64;

template <class T>
void prefetch_whole(const T& object) {
  const auto* bytes = reinterpret_cast<const char*>(&object);
  for (std::size_t at = 0; at < sizeof(T) - 1; at += kCacheLine) __builtin_prefetch(bytes + at);
  __builtin_prefetch(bytes + sizeof(T) - 1);
}

}  // namespace

void prefetch(std::span<const Pod* const> pods) {
  prefetch_work(pods);
  for (const Pod* pod : pods) {
    prefetch_whole(*pod->traits);
    prefetch_whole(*pod->spec);
  }
}

void prefetch_requests(std::span<const Pod* const> pods) {
  for (const Pod* pod : pods) {
    __builtin_prefetch(&pod->spec);
    __builtin_prefetch(&pod->phase);
  }
  for (const Pod* pod : pods) prefetch_whole(pod->spec->request);
}

void prefetch_work(std::span<const Pod* const> pods) {
  for (const Pod* pod : pods) prefetch_whole(*pod);
  for (const Pod* pod : pods) {
    __builtin_prefetch(&pod->work->role);
    __builtin_prefetch(&pod->work->job);
  }
}

void prefetch_labels(std::span<const Pod* const> pods) {
  for (const Pod* pod : pods) __builtin_prefetch(&*pod->labels);
  for (const Pod* pod : pods) __builtin_prefetch(std::to_address(pod->labels->begin()));
}

}  // namespace stepdown
