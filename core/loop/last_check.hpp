#pragma once

// What a removal is held to just before its delete, besides the pods on its node. Each gives the reason to stop, if
// any.

#include "core/loop/report.hpp"

namespace stepdown {

// The latest view still shows the node as that instance, and nothing against removing it.
[[nodiscard]] Fault check_node_in_view(const RemovalOrder& order, const Report& latest);

// The command would be planned again, on Nodes that have just been listed.
[[nodiscard]] Fault check_cleanup(const CloudCommand& command, All<Node> nodes, const Report& latest,
                                  ClusterMemory memory, const ClusterPolicy& policy, Time now);

}  // namespace stepdown
