#pragma once

#include <optional>
#include <vector>

#include "core/fit/ledger.hpp"
#include "core/scaleup/memory.hpp"
#include "core/scaleup/plan.hpp"
#include "core/scaleup/pod_group.hpp"

namespace stepdown {

// A group that could grow, or one that could be created.
struct Candidate {
  std::size_t index = 0;  // among the candidates of this pass
  Symbol id;
  int target = 0;
  int max = 0;
  int upcoming = 0;
  std::optional<GroupSkipReason> stop;  // what keeps it from growing at all
  bool has_failed = false;
  bool autoprovisioned = false;
  NodePtr to_create;  // the template node, if the group does not exist yet

  std::optional<NodeTemplate> node_template;
  ResourceList cost;  // of one node, under the cluster's limits

  std::vector<PodGroup*> suited;    // the pod groups whose node rules and size its nodes meet, in packing order
  std::vector<Candidate*> similar;  // the others that it is balanced with

  // Puts a node and its daemons in the ledger. The nodes of one group that are there at once need different ordinals.
  NodeId open_node(Ledger& ledger, int ordinal);

  std::vector<NodePtr> copies;  // by ordinal: every estimate needs the same ones
};

}  // namespace stepdown
