#pragma once

// A group with its machines, and what Cluster API's controllers are about to do with them. No I/O.

#include <memory>
#include <string>
#include <vector>

#include "controller/providers/clusterapi/objects.hpp"

namespace stepdown::capi {

struct Member {
  Instance instance;
  std::shared_ptr<const Machine> machine;  // a pool's instance may have none
  bool doomed = false;                     // marked, and certain to go
  int set_rank = 0;                        // a decrement reaches its MachineSet only once those of lower rank are empty

  [[nodiscard]] bool live() const { return !machine || !machine->deleting; }
  [[nodiscard]] Mark mark() const { return machine && live() ? machine->mark : Mark::None; }
};

struct Fleet {
  std::shared_ptr<const Scalable> scalable;
  std::vector<Member> members;              // by name, which is how Cluster API breaks ties
  int surplus = 0;                          // live members beyond its replicas; negative while some are yet to be made
  bool shrinking = false;                   // it, or one of its MachineSets, has a surplus
  bool rolling_out = false;                 // more than one of its MachineSets has or wants machines
  std::optional<std::string> cannot_scale;  // why a change of replicas would be ignored or undone

  // Whether every replica has a machine, and every machine beyond the replicas is marked.
  [[nodiscard]] bool settled() const;
  // Why a decrement might end a machine other than the one that we mark, or none.
  [[nodiscard]] std::optional<std::string> cannot_remove() const;
  // Whether lowering replicas to the live machines would end none of them.
  [[nodiscard]] bool can_lower_target() const;
  // The Machines that we marked for a decrement that never came.
  [[nodiscard]] All<Machine> stale_marks() const;
};

// One for each scalable that no other owns, in order of ID.
[[nodiscard]] std::vector<Fleet> group_machines(const Inventory& inventory);

// All but its template node.
[[nodiscard]] NodeGroup node_group_of(const Fleet& fleet);

// Null unless cpu and memory are known. Annotations win over the machine template, and that over `default_arch`.
[[nodiscard]] NodePtr template_node_of(const Scalable& scalable, const NodeTraits& machine_template,
                                       const std::string& default_arch);

}  // namespace stepdown::capi
