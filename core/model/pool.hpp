#pragma once

// Objects that every pass reads lie side by side, and not scattered among their own strings and lists. A pool uses
// freed places again, but never gives them back to the system.

#include <memory>
#include <mutex>
#include <utility>

#include <boost/pool/pool_alloc.hpp>

namespace stepdown {

#ifdef __SANITIZE_ADDRESS__  // a pool would hide a use after free
template <class T>
using PoolAllocator = std::allocator<T>;
#else
template <class T>
using PoolAllocator = boost::fast_pool_allocator<T, boost::default_user_allocator_new_delete, std::mutex,
                                                 /*NextSize=*/32, /*MaxSize=*/2048>;
#endif

template <class T>
[[nodiscard]] std::shared_ptr<const T> make_pooled(T value) {
  return std::allocate_shared<T>(PoolAllocator<T>{}, std::move(value));
}

}  // namespace stepdown
