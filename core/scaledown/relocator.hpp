#pragma once

// Takes nodes out of the ledger, and finds their pods other places.

#include <functional>
#include <span>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include "core/fit/ledger.hpp"
#include "core/fit/room_index.hpp"
#include "core/scaledown/affinity_dependents.hpp"

namespace stepdown {

// Where the last plan put each pod, by a hash of its name. Trying that first keeps verdicts steady.
using Hints = boost::unordered_flat_map<std::size_t, Symbol>;

// How the builds of a retiring node are placed. They stay where they are, and only show whether there is room.
struct BuildPlacing {
  std::function<const Pod*(const Pod&)> unpinned;     // with the same request
  std::function<bool(const Pod&)> may_stay_unplaced;  // empty if none may
};

class Relocator {
 public:
  // Pods go to the first of the destinations that fits. It voids the ledger's marks.
  Relocator(Ledger& ledger, std::vector<NodeId> destinations, const Hints& hints);

  // A closed node takes pending pods, and none from another node.
  void set_closed(NodeId node, bool closed) { closed_[node] = closed; }

  // Whether the pod found a place.
  bool charge(const Pod& pod);

  // Removes the node, and places these pods of its own and its guests. If a pod finds no place and may not stay
  // unplaced, or a pod that was moved earlier loses those that it must be near, everything is undone and that pod is
  // returned.
  [[nodiscard]] const Pod* evacuate(NodeId node, std::vector<const Pod*> pods, const BuildPlacing* placing = nullptr);

  // Visits each pod that would have to move, which no build does, with its new node. Returns the next plan's hints.
  [[nodiscard]] Hints conclude(const std::function<void(const Pod&, NodeId)>& visit) const;

 private:
  static constexpr std::size_t kNowhere = SIZE_MAX;

  // The pods that this plan has put on the node.
  [[nodiscard]] std::span<const Pod* const> moved_pods(NodeId node) const;
  [[nodiscard]] std::optional<NodeId> find_place(const Pod& pod);
  [[nodiscard]] const Pod* place_all(std::span<const Pod* const> pods, const BuildPlacing* placing);
  [[nodiscard]] const Pod* too_large_for_others(const Pod& first, NodeId home, const BuildPlacing* placing);
  void refresh(NodeId node);
  void skip_ruled_out(const Pod& pod);

  Ledger& ledger_;
  std::vector<NodeId> destinations_;
  std::vector<std::size_t> positions_;  // among the destinations, by node
  std::vector<bool> closed_;
  std::vector<bool> takes_moved_pods_;  // or did in an evacuation that was undone; builds do not count
  RoomIndex room_;
  // For each anti-affinity, the destinations before this position are gone or have such a pod for good.
  boost::unordered_flat_map<const DomainCounts*, std::size_t> first_not_ruled_out_;
  AffinityDependents dependents_;
  const Hints& hints_;
  std::vector<NodeId> touched_;  // by the evacuation under way
};

}  // namespace stepdown
