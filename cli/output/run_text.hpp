#pragma once

// A pod's place in its run, for a person on call.

#include <map>
#include <string>
#include <vector>

#include "core/fit/pod_fit.hpp"
#include "core/runs/run.hpp"

namespace stepdown {

// Which pods are tied to which anchor. Points into the pods.
class Anchors {
 public:
  explicit Anchors(const All<Pod>& pods);

  // Null unless the pod is a follower whose anchor exists.
  [[nodiscard]] const Pod* anchor_of(const Pod& pod) const;
  // The unfinished ones, in name order.
  [[nodiscard]] std::vector<const Pod*> followers_of(const Pod& pod) const;

 private:
  struct Tied {
    const Pod* anchor = nullptr;
    std::vector<const Pod*> followers;
  };

  std::map<std::pair<Symbol, Symbol>, Tied> by_anchor_;  // by namespace and Ties::anchor
};

// The pod's engine, job and run, and the pods that it is tied to. Nothing for a pod of no engine.
void print_run(const Pod& pod, const Anchors& anchors, const Ledger& ledger);

void print_booking(const Booking& booking);

// Of the nodes that a pending pod fits, those whose taint keeps it out until it is let in.
[[nodiscard]] std::vector<NodeId> closed_to(const Pod& pod, const PodFit& fit, const Ledger& ledger);

}  // namespace stepdown
