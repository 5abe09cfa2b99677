#pragma once

#include "core/fit/ledger.hpp"
#include "core/runs/run.hpp"

namespace stepdown {

// Where one look at the cluster has decided that the pending pods go.
struct Placements {
  struct OfPod {
    const Pod* pod;
    NodeId node;
    bool awaits_room = false;  // that placeholders have yet to give up
  };

  // An anchor that is let in as soon as its node is closed.
  struct Start {
    const Run* run;
    NodeId node;
    bool awaits_room;
    std::string lacks;  // why it starts without its room, if it does
  };

  std::vector<Start> starts;

  std::vector<OfPod> followers;  // pending ones, of the runs that have a node
  std::vector<OfPod> plain_pods;
  std::vector<const Pod*> bare_lifts;  // the scheduler finds these a node by itself
};

}  // namespace stepdown
