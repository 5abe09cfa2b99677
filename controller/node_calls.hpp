#pragma once

// The calls that look at a node past any cache, or drain it. Each throws an Error that says what failed.

#include "core/loop/messages.hpp"
#include "io/kube/client.hpp"

namespace stepdown {

[[nodiscard]] reply::NodeRead read_node_and_pods(const kube::Client& client, const Symbol& node,
                                                 const kube::Call& call);
[[nodiscard]] reply::NodesListed list_nodes(const kube::Client& client, const kube::Call& call);

// Through the eviction API, which keeps disruption budgets. A pod that is gone counts as evicted.
void evict(const kube::Client& client, const Eviction& eviction, const kube::Call& call);

}  // namespace stepdown
