#include "core/scaleup/candidates.hpp"

#include <algorithm>

#include "core/scaleup/wishes.hpp"

namespace stepdown {
namespace {

// Each wish brings a candidate for every machine type and zone, and a pass creates only one group anyway.
constexpr int kMostWishesGranted = 4;

std::optional<GroupStop> cluster_stop(const ClusterState& cluster, const ScaleUpPolicy& policy) {
  if (!cluster.healthy) return GroupStop::ClusterUnhealthy;
  if (!policy.from_zero && cluster.counts.ready == 0) return GroupStop::NoReadyNode;
  return std::nullopt;
}

std::optional<GroupStop> group_stop(const GroupState& group) {
  if (!group.healthy) return GroupStop::NotReady;
  if (group.backoff) return GroupStop::BackedOff;
  return std::nullopt;
}

}  // namespace

std::vector<Candidate> existing_candidates(const ClusterState& cluster, const TemplateMaker& templates,
                                           ScaleUpMemory& memory, const ScaleUpPolicy& policy) {
  std::erase_if(memory.templates, [&](const auto& entry) {
    return !std::ranges::binary_search(cluster.groups, entry.first, {}, &GroupState::id);
  });
  const std::optional<GroupStop> stop = cluster_stop(cluster, policy);
  std::vector<Candidate> candidates;
  for (const GroupState& group : cluster.groups) {
    Candidate candidate{.index = candidates.size(),
                        .id = group.id(),
                        .target = group.target,
                        .max = group.group->max,
                        .upcoming = group.upcoming,
                        .stop = stop ? stop : group_stop(group),
                        .has_failed = group.has_failed,
                        .autoprovisioned = group.group->autoprovisioned,
                        .shape = templates.of_group(group, memory)};
    if (candidate.shape) candidate.cost = limited_resources(*candidate.shape->node, cluster.gpu_label);
    candidates.push_back(std::move(candidate));
  }
  return candidates;
}

void propose_candidates(std::vector<Candidate>& candidates, std::span<Demand* const> demands, Ledger& ledger,
                        const ClusterState& cluster, const TemplateMaker& templates, const ScaleUpPolicy& policy,
                        Time now) {
  if (!cluster.catalog || cluster_stop(cluster, policy)) return;
  int granted = 0;
  for (const PoolWish& wish : wishes_of(demands)) {
    std::vector<Candidate> proposals;
    for (const NodePtr& blueprint : pool_blueprints(*cluster.catalog, wish)) {
      const auto failure = cluster.failed_creations.find(blueprint->name);
      const bool has_failed = failure != cluster.failed_creations.end();
      if (has_failed && now < failure->second.until()) continue;
      if (std::ranges::find(candidates, blueprint->name, &Candidate::id) != candidates.end()) continue;
      proposals.push_back({.id = blueprint->name,
                           .max = kLargestPool,
                           .has_failed = has_failed,
                           .to_create = blueprint,
                           .shape = templates.of_blueprint(*blueprint),
                           .cost = limited_resources(*blueprint, cluster.gpu_label)});
    }
    match_demands(proposals, demands, ledger);
    std::erase_if(proposals, [](const Candidate& proposal) { return proposal.suited.empty(); });
    for (Candidate& proposal : proposals) {
      proposal.index = candidates.size();
      candidates.push_back(std::move(proposal));
    }
    if (!proposals.empty() && ++granted == kMostWishesGranted) break;
  }
}

void match_demands(std::span<Candidate> candidates, std::span<Demand* const> demands, Ledger& ledger) {
  const Ledger::Mark before = ledger.mark();
  std::vector<std::pair<Candidate*, NodeId>> samples;
  for (Candidate& group : candidates) {
    if (group.shape) samples.emplace_back(&group, group.open_node(ledger, group.upcoming));
  }
  for (Demand* demand : demands) {
    const Fitter fitter = ledger.fitter(demand->sample());
    for (const auto& [group, node] : samples) {
      if (fitter.suits(node) && fits_in(demand->sample().spec->request, ledger.free(node))) {
        group->suited.push_back(demand);
      }
    }
  }
  ledger.rollback(before);
}

}  // namespace stepdown
