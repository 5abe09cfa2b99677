#pragma once

// What a group's next node would be like.

#include <optional>
#include <vector>

#include "core/cluster/state.hpp"
#include "core/fit/ledger.hpp"
#include "core/scaleup/memory.hpp"
#include "core/scaleup/policy.hpp"

namespace stepdown {

class TemplateMaker {
 public:
  TemplateMaker(const Objects& objects, const Ledger& ledger, const ClusterState& cluster, const ScaleUpPolicy& policy,
                const ClusterPolicy& cluster_policy, Time now);

  // From the best source there is: a settled node, the memory of one, the provider's template node, any ready node.
  [[nodiscard]] std::optional<NodeTemplate> of_group(const GroupState& group, ScaleUpMemory& memory) const;
  [[nodiscard]] NodeTemplate of_template_node(const Node& template_node) const;

 private:
  [[nodiscard]] NodeTemplate of_node(const Node& node) const;
  // Without what is true of this node only for now.
  [[nodiscard]] NodePtr as_new(Node node) const;
  // Adds the pods of the DaemonSets that match and have none in the template: all, or only the node-critical ones.
  [[nodiscard]] NodeTemplate with_daemons(NodeTemplate node_template, bool all) const;

  const Ledger& ledger_;
  const ClusterState& cluster_;
  const ScaleUpPolicy& policy_;
  const ClusterPolicy& cluster_policy_;
  Time now_;
  std::vector<const Workload*> daemon_sets_;
};

}  // namespace stepdown
