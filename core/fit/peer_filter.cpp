#include "core/fit/peer_filter.hpp"

#include <algorithm>

namespace stepdown {

PeerFilter::PeerFilter(TopologyCounts& topology_counts, const Pod& pod)
    : spec_(*pod.spec),
      work_(*pod.work),
      counts_(topology_counts.counts_for(pod)),
      anti_affinities_(topology_counts.anti_affinities_selecting(pod)) {
  first_of_its_kind_ = !counts_.affinity.empty() && std::ranges::all_of(counts_.affinity, &DomainCounts::empty) &&
                       topology_counts.selects(*counts_.affinity.front(), pod);
  for (std::size_t i = 0; i < counts_.spread.size(); ++i) {
    const SpreadConstraint& constraint = spec_.spread[i];
    const DomainCounts& domain_counts = *counts_.spread[i];
    const bool counts_itself = constraint.selector && constraint.selector->matches(*pod.labels);
    const bool too_few_domains = std::cmp_less(domain_counts.topology().populated_domains(), constraint.min_domains);
    skew_offsets_.push_back((counts_itself ? 1 : 0) - (too_few_domains ? 0 : domain_counts.least()));
  }
}

void PeerFilter::check(NodeId id, const Node& node, FilterResult& result) const {
  if (counts_.fault) result.reject([&] { return filter::InvalidSelector{*counts_.fault}; });
  check_affinity(id, result);
  check_spread(id, node, result);
}

void PeerFilter::check_affinity(NodeId id, FilterResult& result) const {
  for (std::size_t i = 0; i < counts_.affinity.size(); ++i) {
    const DomainCounts& domain_counts = *counts_.affinity[i];
    if (domain_counts.topology().domain_of(id) == Topology::kOutside) {
      result.reject([&] { return filter::MissingTopologyLabel{spec_.affinity[i].topology_key}; });
    } else if (!first_of_its_kind_ && domain_counts.around(id) == 0) {
      result.reject([&] { return filter::UnmatchedPodAffinity{spec_.affinity[i]}; });
    }
  }
  for (std::size_t i = 0; i < counts_.anti_affinity.size(); ++i) {
    if (counts_.anti_affinity[i]->around(id) > 0) {
      result.reject([&] { return filter::PodAntiAffinityConflict{spec_.anti_affinity[i]}; });
    }
  }
  for (const ExistingAntiAffinity* existing : anti_affinities_) {
    if (existing->holders.around(id) > 0) result.reject([&] { return filter::RepelledByPod{existing->term}; });
  }
}

void PeerFilter::check_spread(NodeId id, const Node& node, FilterResult& result) const {
  for (std::size_t i = 0; i < counts_.spread.size(); ++i) {
    const SpreadConstraint& constraint = spec_.spread[i];
    const DomainCounts& domain_counts = *counts_.spread[i];
    if (domain_counts.topology().domain_of(id) != Topology::kOutside) {
      const std::int32_t skew = domain_counts.around(id) + skew_offsets_[i];
      if (skew > constraint.max_skew) {
        result.reject([&] { return filter::TopologySkew{constraint.topology_key, skew, constraint.max_skew}; });
      }
    } else if (!node.labels.contains(constraint.topology_key)) {
      // Whatever else puts a node outside the topology is an objection of its own.
      result.reject([&] { return filter::MissingTopologyLabel{constraint.topology_key}; });
    }
  }
}

std::optional<Pin> PeerFilter::pin(TopologyCounts& topology_counts, std::span<const NodeInfo> node_infos) const {
  for (std::size_t i = 0; i < counts_.affinity.size() && !first_of_its_kind_; ++i) {
    const PodAffinityTerm& term = spec_.affinity[i];
    if (term.topology_key != kHostnameLabel) continue;
    const DomainCounts& domain_counts = *counts_.affinity[i];
    std::vector<NodeId> nodes = domain_counts.nodes();
    if (work_.engine == Engine::Tekton && i == work_.anchor_term)
      return Pin{Pin::Cause::AffinityAssistant, std::move(nodes)};
    // A new node would run that DaemonSet too.
    const auto follows_daemon_on = [&](NodeId node) {
      return std::ranges::any_of(node_infos[node].pods, [&](const Pod* other) {
        return other->traits->daemon && topology_counts.selects(domain_counts, *other);
      });
    };
    if (std::ranges::none_of(nodes, follows_daemon_on)) return Pin{Pin::Cause::PodAffinity, std::move(nodes)};
  }
  return std::nullopt;
}

}  // namespace stepdown
