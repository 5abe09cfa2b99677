#include "core/model/pool.hpp"

#include <cstdlib>

#include <sys/mman.h>

namespace stepdown {

#ifndef STEPDOWN_SANITIZED
char* PoolBlocks::malloc(std::size_t bytes) {
  if (bytes < kHugePage * 9 / 10 || bytes > kHugePage) return static_cast<char*>(std::malloc(bytes));
  void* page = std::aligned_alloc(kHugePage, kHugePage);
  if (page != nullptr) madvise(page, kHugePage, MADV_HUGEPAGE);  // only a hint
  return static_cast<char*>(page);
}

void PoolBlocks::free(char* block) { std::free(block); }
#endif

}  // namespace stepdown
