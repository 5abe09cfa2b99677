#pragma once

#include <span>

#include "core/model/node.hpp"
#include "core/model/pod.hpp"

namespace stepdown {

void prefetch_between(const void* first, const void* last);

// A large cluster's pods are in no processor cache, and waiting for them one by one is most of a pass. This asks for
// a node's pods all at once, best while the node before it is being judged.
void prefetch_pods(std::span<const Pod* const> pods);
void prefetch_node(const Node& node);
// These ask for what the pods point to, so they come after prefetch_pods.
void prefetch_requests(std::span<const Pod* const> pods);
void prefetch_specs(std::span<const Pod* const> pods);
void prefetch_traits(std::span<const Pod* const> pods);
void prefetch_names(std::span<const Pod* const> pods);
void prefetch_labels(std::span<const Pod* const> pods);

}  // namespace stepdown
