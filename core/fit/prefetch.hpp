#pragma once

#include <span>

#include "core/model/pod.hpp"

namespace stepdown {

// A large cluster's pods are in no processor cache, and waiting for them one by one is most of a pass. This asks for
// a node's pods all at once, and then for what they point to.
void prefetch(std::span<const Pod* const> pods);
// For those who read little else.
void prefetch_requests(std::span<const Pod* const> pods);
void prefetch_work(std::span<const Pod* const> pods);
// For those who read these too, after the above.
void prefetch_labels(std::span<const Pod* const> pods);

}  // namespace stepdown
