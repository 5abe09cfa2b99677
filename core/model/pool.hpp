#pragma once

// Objects that every pass reads lie side by side, and not scattered among their own strings and lists. A pool uses
// freed places again, but never gives them back to the system.

#include <memory>
#include <mutex>
#include <utility>

#include <boost/pool/pool_alloc.hpp>

namespace stepdown {

#ifdef STEPDOWN_SANITIZED  // a pool would hide a use after free, and its lock a race
template <class T>
using PoolAllocator = std::allocator<T>;
#else
// Boost's own allocator walks the whole pool each time that one is constructed, so none is.
template <class T>
struct PoolAllocator {
  using value_type = T;
  using Pool = boost::fast_pool_allocator<T, boost::default_user_allocator_new_delete, std::mutex,
                                          /*NextSize=*/32, /*MaxSize=*/2048>;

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
