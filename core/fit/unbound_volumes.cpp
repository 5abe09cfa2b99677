#include "core/fit/unbound_volumes.hpp"

#include <algorithm>
#include <tuple>

namespace stepdown {
namespace {

bool holds(const Volume& volume, const VolumeShape& wanted) {
  const VolumeShape& shape = volume.shape;
  return shape.size >= wanted.size && shape.block == wanted.block && shape.attributes_class == wanted.attributes_class;
}

bool is_open_to(const Volume& volume, const Claim& claim) {
  const auto offered = [&](const Symbol& mode) { return std::ranges::count(volume.shape.access_modes, mode) > 0; };
  return holds(volume, claim.shape) && std::ranges::all_of(claim.shape.access_modes, offered) &&
         (!claim.selector || claim.selector->matches(volume.labels));
}

}  // namespace

// The scheduler matches a volume against the node's labels alone, so its matchFields rule out nothing.
NodeMatcher reach_of(const Volume& volume) {
  std::optional<NodeAffinity> terms = volume.affinity;
  if (!terms) return NodeMatcher{terms};
  for (NodeSelectorTerm& term : *terms) {
    if (term.labels == Selector{} && term.fields != Selector{}) return NodeMatcher{std::nullopt};
    term.fields = {};
  }
  return NodeMatcher{terms};
}

UnboundVolumes::UnboundVolumes(std::vector<const Volume*> volumes) {
  std::ranges::sort(volumes, {}, [](const Volume* each) { return std::tie(each->shape.size, each->name); });
  for (const Volume* volume : volumes) {
    const std::size_t position = offers_.size();
    const auto hosts = offers_.emplace_back(Offer{volume, reach_of(*volume)}).reach.hosts();
    if (!volume->claim_name.empty()) {
      by_claim_[{identity(volume->claim_ns), identity(volume->claim_name)}].push_back(position);
    } else if (!hosts) {
      elsewhere_.push_back(position);
    } else {
      for (const Symbol& hostname : hosts->hostnames) by_hostname_[identity(hostname)].push_back(position);
    }
  }
}

const Volume* UnboundVolumes::best_for(const Claim& claim, const Node& node,
                                       std::span<const Volume* const> taken) const {
  const std::size_t none = offers_.size();
  const auto first = [&](const Positions* positions, const auto& is_wanted) {
    if (positions == nullptr) return none;
    const auto found = std::ranges::find_if(*positions, [&](std::size_t at) { return is_wanted(offers_[at]); });
    return found != positions->end() ? *found : none;
  };
  const auto at_hand = [&](const Offer& offer) {
    return offer.reach.matches(node) && std::ranges::count(taken, offer.volume) == 0;
  };
  const auto will_do = [&](const Offer& offer) { return is_open_to(*offer.volume, claim) && at_hand(offer); };

  const std::size_t own = first(find_in(by_claim_, std::array{identity(claim.ns), identity(claim.name)}),
                                [&](const Offer& offer) { return holds(*offer.volume, claim.shape); });
  if (own != none) return at_hand(offers_[own]) ? offers_[own].volume : nullptr;
  const std::size_t best = std::min(first(find_in(by_hostname_, identity(node.labels.get(kHostnameLabel))), will_do),
                                    first(&elsewhere_, will_do));
  return best != none ? offers_[best].volume : nullptr;
}

}  // namespace stepdown
