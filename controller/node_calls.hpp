#pragma once

// The calls that change a node, or look at it past any cache. Each throws an Error that says what failed.

#include "core/loop/messages.hpp"
#include "io/kube/client.hpp"

namespace stepdown {

// Changes nothing else, whoever writes at the same time. Returns whether there was anything to change.
bool edit_node(const kube::Client& client, const NodeEdit& edit, const kube::Call& call);

[[nodiscard]] reply::NodeRead read_node_and_pods(const kube::Client& client, const Symbol& node,
                                                 const kube::Call& call);
[[nodiscard]] reply::NodesListed list_nodes(const kube::Client& client, const kube::Call& call);

// Through the eviction API, which keeps disruption budgets. A pod that is gone counts as evicted.
void evict(const kube::Client& client, const Eviction& eviction, const kube::Call& call);

}  // namespace stepdown
