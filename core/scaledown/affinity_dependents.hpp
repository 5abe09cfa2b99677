#pragma once

#include <deque>
#include <span>

#include "core/fit/ledger.hpp"
#include "core/fit/query_index.hpp"

namespace stepdown {

// The pods that a plan has moved to be near others, perhaps on other nodes. A later removal must not take those
// others away, or the plan would name a place that the scheduler refuses.
class AffinityDependents {
 public:
  explicit AffinityDependents(Ledger& ledger) : ledger_(ledger) {}

  // The pod need not stay there: a placing that is undone counts no more.
  void note(const Pod& pod, NodeId node);

  // One that fits its place no longer, now that these pods have left theirs.
  [[nodiscard]] const Pod* stranded_by(std::span<const Pod* const> leaving_pods);

 private:
  struct Dependent {
    const Pod* pod = nullptr;
    NodeId node = 0;
    PodQuery leaders;
  };

  [[nodiscard]] bool is_stranded(const Dependent& dependent);

  Ledger& ledger_;
  std::deque<Dependent> all_;
  QueryIndex<const Dependent*> by_leader_;
};

}  // namespace stepdown
