#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/fit/ledger.hpp"
#include "core/fit/room_index.hpp"
#include "core/scaleup/pod_group.hpp"

namespace stepdown {

// Nodes of a ledger, in the order in which they are filled.
class FirstFitNodes {
 public:
  explicit FirstFitNodes(Ledger& ledger) : ledger_(ledger) {}

  // `group` is that of a node which is only expected, and so closed to the pods that have a hold on the group.
  void append(NodeId node, const Symbol& group = {});
  [[nodiscard]] std::size_t size() const { return nodes_.size(); }
  [[nodiscard]] NodeId operator[](std::size_t position) const { return nodes_[position]; }

  // Places one of these pods on the first node that it fits from `cursor` on, and leaves the cursor there; or else at
  // the end. So pods that are alike can share a cursor. One that depends on other pods also tries the nodes before it.
  [[nodiscard]] bool place(const PodGroup& pod_group, const Pod& pod, std::size_t& cursor);

 private:
  [[nodiscard]] std::optional<std::size_t> find(const PodGroup& pod_group, const Pod& pod, std::size_t begin,
                                                std::size_t end);

  Ledger& ledger_;
  std::vector<NodeId> nodes_;
  std::vector<Symbol> groups_;  // of `nodes_`
  RoomIndex room_{0};
};

}  // namespace stepdown
