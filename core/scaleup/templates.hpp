#pragma once

// What a group's next node would be like.

#include <optional>
#include <string>
#include <vector>

#include "core/cluster/state.hpp"
#include "core/fit/ledger.hpp"
#include "core/scaleup/memory.hpp"
#include "core/scaleup/policy.hpp"

namespace stepdown {

// A digest of what the provider says of the group's nodes. Empty if it says nothing.
[[nodiscard]] std::string description_of(const NodeGroup& group);

// Forgets what was learned of groups that have gone, or that the provider now describes otherwise, and what is too old.
void forget_outdated(ScaleUpMemory& memory, const ClusterState& cluster, const ScaleUpPolicy& policy,
                     const ClusterPolicy& cluster_policy, Time now);

class TemplateMaker {
 public:
  TemplateMaker(const Objects& objects, const Ledger& ledger, const ClusterState& cluster, const ScaleUpPolicy& policy,
                const ClusterPolicy& cluster_policy, Time now);

  // From the best source there is: settled nodes, the memory of some, the provider's template node, any ready nodes.
  [[nodiscard]] std::optional<NodeTemplate> of_group(const GroupState& group, ScaleUpMemory& memory) const;
  [[nodiscard]] NodeTemplate of_template_node(const Node& template_node) const;

 private:
  [[nodiscard]] bool has_doubtful_taint(const Node& learned, const GroupState& group,
                                        const ScaleUpMemory& memory) const;
  [[nodiscard]] NodeTemplate of_nodes(std::vector<NodePtr> nodes, const NodeGroup& group,
                                      const ScaleUpMemory& memory) const;
  // Without what is true of this node only for now.
  [[nodiscard]] bool is_young(const Node& node, const ScaleUpMemory& memory) const;
  [[nodiscard]] NodePtr as_new(Node node) const;
  // Adds the pods of the DaemonSets that match and have none in the template: all, or only the node-critical ones.

  [[nodiscard]] NodeTemplate with_daemons(NodeTemplate node_template, bool all) const;
  [[nodiscard]] NodeTemplate without_deleted_daemons(NodeTemplate node_template) const;

  const Ledger& ledger_;
  const ClusterState& cluster_;
  const ScaleUpPolicy& policy_;
  const ClusterPolicy& cluster_policy_;
  Time now_;
  std::vector<PodPtr> daemons_;  // what each DaemonSet would start, in name order
};

}  // namespace stepdown
