#pragma once

// Objects that every pass reads lie side by side, and not scattered among their own strings and lists. A pool uses
// freed places again, but never gives them back to the system.

#include <cstddef>
#include <memory>
#include <mutex>
#include <utility>

#include <boost/pool/pool_alloc.hpp>

namespace stepdown {

#ifdef STEPDOWN_SANITIZED  // a pool would hide a use after free, and its lock a race
template <class T>
using PoolAllocator = std::allocator<T>;
#else
// A large pool grows by huge pages. A pass reads pods in no order, and would wait longest for the page tables.
struct PoolBlocks {
  using size_type = std::size_t;
  using difference_type = std::ptrdiff_t;
  static constexpr std::size_t kHugePage = std::size_t{2} << 20;
  static constexpr std::size_t kLargest = kHugePage - 64;  // Boost adds a few words

  static char* malloc(std::size_t bytes);
  static void free(char* block);
};

// Boost's own allocator walks the whole pool each time that one is constructed, so none is.
template <class T>
struct PoolAllocator {
  using value_type = T;
  using Pool = boost::fast_pool_allocator<T, PoolBlocks, std::mutex, /*NextSize=*/32,
                                          /*MaxSize=*/PoolBlocks::kLargest / sizeof(T)>;

  PoolAllocator() = default;
  template <class Other>
  PoolAllocator(const PoolAllocator<Other>& /*other*/) {}

  [[nodiscard]] T* allocate(std::size_t count) { return Pool::allocate(count); }
  void deallocate(T* objects, std::size_t count) { Pool::deallocate(objects, count); }
  bool operator==(const PoolAllocator&) const = default;
};
#endif

template <class T>
[[nodiscard]] std::shared_ptr<const T> make_pooled(T value) {
  return std::allocate_shared<T>(PoolAllocator<T>{}, std::move(value));
}

}  // namespace stepdown
