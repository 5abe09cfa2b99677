#pragma once

#include <map>

#include "core/cluster/policy.hpp"
#include "core/cluster/symptoms.hpp"

namespace stepdown {

struct ClusterState;

// Finds the managed nodes that look ready and do not work. After a restart, their taint says which they were.
class Sickness {
 public:
  // For each sick node, why, as a clause. Call it once for each pass.
  [[nodiscard]] std::map<Symbol, Symbol> diagnose(const Objects& objects, const ClusterState& cluster,
                                                  const ClusterPolicy& policy, Time now);

 private:
  struct Case {
    Symbol why;
    Time since;
    // Of a node that starts no pods. It gets no new ones, so it stays sick until one of those that it has starts.
    std::optional<Time> last_start;
  };

  // A node that was made after an earlier one had been found sick is of the next generation.
  struct Lineage {
    int generations = 0;
    Time last_found;
  };

  [[nodiscard]] std::map<Symbol, Case> find_symptoms(const All<Pod>& pods, const std::vector<const Node*>& nodes,
                                                     Time before, Time now) const;
  [[nodiscard]] bool may_condemn(const Node& node, const Symbol& group, Time now);

  PodStarts starts_;
  std::map<Symbol, Case> cases_;        // by node
  std::map<Symbol, Lineage> lineages_;  // by group
  bool has_read_taints_ = false;
};

}  // namespace stepdown
