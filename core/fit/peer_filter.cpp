#include "core/fit/peer_filter.hpp"

#include <algorithm>

#include "core/fit/assistant.hpp"

namespace stepdown {

PeerFilter::PeerFilter(Census& census, const Pod& pod)
    : spec_(*pod.spec), counts_(census.counts_for(pod)), repellers_(census.repellers_of(pod)) {
  first_of_its_kind_ = !counts_.affinity.empty() && std::ranges::all_of(counts_.affinity, &Tally::empty) &&
                       census.selects(*counts_.affinity.front(), pod);
  for (std::size_t i = 0; i < counts_.spread.size(); ++i) {
    const SpreadConstraint& constraint = spec_.spread[i];
    const Tally& tally = *counts_.spread[i];
    const bool counts_itself = constraint.selector && constraint.selector->matches(*pod.labels);
    const bool too_few_domains = std::cmp_less(tally.topology().inhabited(), constraint.min_domains);
    skew_offsets_.push_back((counts_itself ? 1 : 0) - (too_few_domains ? 0 : tally.least()));
  }
}

void PeerFilter::check(NodeId id, const Node& node, Objections& objections) const {
  if (counts_.fault) objections.raise([&] { return misfit::InvalidSelector{*counts_.fault}; });
  check_affinity(id, objections);
  check_spread(id, node, objections);
}

void PeerFilter::check_affinity(NodeId id, Objections& objections) const {
  for (std::size_t i = 0; i < counts_.affinity.size(); ++i) {
    const Tally& tally = *counts_.affinity[i];
    if (tally.topology().domain_of(id) == Topology::kOutside) {
      objections.raise([&] { return misfit::MissingTopologyLabel{spec_.affinity[i].topology_key}; });
    } else if (!first_of_its_kind_ && tally.around(id) == 0) {
      objections.raise([&] { return misfit::UnmatchedPodAffinity{spec_.affinity[i]}; });
    }
  }
  for (std::size_t i = 0; i < counts_.anti_affinity.size(); ++i) {
    if (counts_.anti_affinity[i]->around(id) > 0) {
      objections.raise([&] { return misfit::PodAntiAffinityConflict{spec_.anti_affinity[i]}; });
    }
  }
  for (const Repeller* repeller : repellers_) {
    if (repeller->holders.around(id) > 0) objections.raise([&] { return misfit::RepelledByPod{repeller->term}; });
  }
}

void PeerFilter::check_spread(NodeId id, const Node& node, Objections& objections) const {
  for (std::size_t i = 0; i < counts_.spread.size(); ++i) {
    const SpreadConstraint& constraint = spec_.spread[i];
    const Tally& tally = *counts_.spread[i];
    if (tally.topology().domain_of(id) != Topology::kOutside) {
      const std::int32_t skew = tally.around(id) + skew_offsets_[i];
      if (skew > constraint.max_skew) {
        objections.raise([&] { return misfit::TopologySkew{constraint.topology_key, skew, constraint.max_skew}; });
      }
    } else if (!node.labels.contains(constraint.topology_key)) {
      // Whatever else puts a node outside the topology is an objection of its own.
      objections.raise([&] { return misfit::MissingTopologyLabel{constraint.topology_key}; });
    }
  }
}

std::optional<Pin> PeerFilter::pin(Census& census, std::span<const Slot> slots) const {
  for (std::size_t i = 0; i < counts_.affinity.size() && !first_of_its_kind_; ++i) {
    const PodAffinityTerm& term = spec_.affinity[i];
    if (term.topology_key != kHostnameLabel) continue;
    const Tally& tally = *counts_.affinity[i];
    std::vector<NodeId> nodes = tally.nodes();
    if (selects_affinity_assistant(term)) return Pin{Pin::Cause::AffinityAssistant, std::move(nodes)};
    // A new node would run that DaemonSet too.
    const auto follows_daemon_on = [&](NodeId node) {
      return std::ranges::any_of(
          slots[node].pods, [&](const Pod* other) { return other->traits->daemon && census.selects(tally, *other); });
    };
    if (std::ranges::none_of(nodes, follows_daemon_on)) return Pin{Pin::Cause::PodAffinity, std::move(nodes)};
  }
  return std::nullopt;
}

}  // namespace stepdown
