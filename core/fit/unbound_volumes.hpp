#pragma once

#include <span>
#include <vector>

#include "core/fit/identity.hpp"
#include "core/fit/node_rules.hpp"
#include "core/model/storage.hpp"

namespace stepdown {

// The nodes that a volume can be used from.
[[nodiscard]] NodeMatcher reach_of(const Volume& volume);

// The volumes of one class that wait for a claim. Local ones are indexed by their host, as every node may have some.
class UnboundVolumes {
 public:
  explicit UnboundVolumes(std::vector<const Volume*> volumes);

  // The one that the scheduler would bind the claim to on this node, if any: its own, or else the smallest.
  [[nodiscard]] const Volume* best_for(const Claim& claim, const Node& node,
                                       std::span<const Volume* const> taken) const;

 private:
  struct Offer {
    const Volume* volume;
    NodeMatcher reach;
  };
  using Positions = std::vector<std::size_t>;  // in `offers_`, rising

  std::vector<Offer> offers_;  // smallest first
  ByIdentities<2, Positions> by_claim_;
  ByIdentity<Positions> by_hostname_;
  Positions elsewhere_;
};

}  // namespace stepdown
