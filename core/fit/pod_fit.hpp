#pragma once

#include <optional>
#include <vector>

#include "core/fit/ledger.hpp"

namespace stepdown {

// Where one pod fits, and why nowhere else. Every list of nodes is in order.
struct PodFit {
  struct Reason {
    FilterFailure failure;
    std::vector<NodeId> nodes;
  };

  std::vector<NodeId> fits;
  std::vector<NodeId> fits_by_preempting;
  std::vector<Reason> reasons;  // in the order of FilterFailure; a node is under each that applies to it
  std::optional<Pin> pin;
};

// Judges the pod on every present node, as if it were on none. Leaves the ledger as it was.
[[nodiscard]] PodFit judge_fit(Ledger& ledger, const Pod& pod);

// For people: one reason for each resource that is short of free room, with the most that any of its nodes has.
[[nodiscard]] std::vector<PodFit::Reason> merge_shortages(const std::vector<PodFit::Reason>& reasons);

}  // namespace stepdown
