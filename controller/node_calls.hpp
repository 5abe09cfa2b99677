#pragma once

// The calls that change a node, or look at it past any cache. Each throws an Error that says what failed.

#include <optional>
#include <string>
#include <vector>

#include "core/scaledown/removal.hpp"
#include "core/scaledown/steering.hpp"
#include "io/kube/client.hpp"

namespace stepdown {

enum class Cordon : std::uint8_t { Leave, Set, LiftOurs };

struct NodeEdit {
  std::vector<TaintChange> taints;
  Cordon cordon = Cordon::Leave;
  std::string uid;  // if it is given, a node of another is left alone
};

// Changes nothing else, whoever writes at the same time. Returns whether there was anything to change.
bool edit_node(const kube::Client& client, const Symbol& node, const NodeEdit& edit, const kube::Call& call);

// Absent if there is no such node.
[[nodiscard]] std::optional<Node> read_node(const kube::Client& client, const Symbol& node, const kube::Call& call);
[[nodiscard]] All<Pod> list_pods_on(const kube::Client& client, const Symbol& node, const kube::Call& call);

// Through the eviction API, which keeps disruption budgets. A pod that is gone counts as evicted.
void evict(const kube::Client& client, const Eviction& eviction, const kube::Call& call);

}  // namespace stepdown
