#pragma once

#include <unordered_map>

#include "core/fit/ledger.hpp"
#include "core/runs/memory.hpp"
#include "core/runs/run.hpp"

namespace stepdown {

// The sizes of node that one run may use: what each has once its daemons have taken theirs.
struct SizesForRun {
  std::vector<Resources> rooms;  // the smallest first, and less the anchor's own request
  bool ours = false;             // else its nodes are someone else's to provide, and it books nothing
  // An unknown demand is guessed by the largest ordinary size that can be had, so that no guess buys a huge node.
  Resources usual;
  // The neighbour's next node may have any size, short of those that it has refused. Absent with a provider.
  std::optional<std::vector<Resources>> refused;

  [[nodiscard]] bool can_hold(const Resources& followers) const;

  // The most of `wanted` that one of them can give. It is one that can hold `least`, if any can.
  [[nodiscard]] Resources most_of(const Resources& wanted, const Resources& least, int percent_of_node) const;
};

// For one look at the cluster.
class NodeSizes {
 public:
  NodeSizes(std::span<const Pod* const> pods_of_nodes, Ledger& ledger, const RunsMemory& memory,
            const RunsPolicy& policy);

  [[nodiscard]] const SizesForRun& of(const Pod& anchor);

  // What the node has once its daemons have taken theirs.
  [[nodiscard]] const Resources& room_of(NodeId node) const { return rooms_[node]; }

 private:
  void add_sizes_of_neighbour(SizesForRun& sizes, const Pod& anchor) const;

  Ledger& ledger_;
  const RunsMemory& memory_;
  const RunsPolicy& policy_;
  std::vector<Resources> rooms_;
  std::map<std::pair<const void*, Resources>, SizesForRun> sizes_;  // by an anchor's node rules and request
  std::unordered_map<const void*, const SizesForRun*> by_spec_;
};

// A guess counts a node as no larger than this.
inline constexpr Compute kUsualNode{Quantity::units(16), Quantity::units(std::int64_t{64} << 30)};

}  // namespace stepdown
