#include "core/scaleup/candidates.hpp"

#include <algorithm>

#include "core/scaleup/pool_requirements.hpp"
#include "core/scaleup/siblings.hpp"

namespace stepdown {
namespace {

// Each set of requirements brings a candidate for every machine type and zone, and a pass creates only one group
// anyway.
constexpr int kMaxProposedRequirements = 4;

std::optional<GroupSkipReason> cluster_stop(const ClusterState& cluster, const ScaleUpPolicy& policy) {
  if (!cluster.healthy) return GroupSkipReason::ClusterUnhealthy;
  if (!policy.from_zero && cluster.counts.ready == 0) return GroupSkipReason::NoReadyNode;
  return std::nullopt;
}

std::optional<NoScaleUpReason> group_stop(const GroupState& group) {
  if (group.cannot_grow) return CannotGrow{*group.cannot_grow};
  if (!group.healthy) return GroupSkipReason::NotReady;
  if (group.backoff) return GroupSkipReason::BackedOff;
  return std::nullopt;
}

// Whether the group failed while one of these pods was waiting.
bool waited_on(const Candidate& group, const PodGroup& pod_group) {
  return group.failed_at && !is_ahead_of_time(pod_group.origin) &&
         std::ranges::any_of(pod_group.waiting(), [&](const Pod* pod) { return pod->created <= *group.failed_at; });
}

}  // namespace

std::vector<Candidate> existing_candidates(const ClusterState& cluster, const TemplateMaker& templates,
                                           ScaleUpMemory& memory, const ScaleUpPolicy& policy) {
  const std::optional<GroupSkipReason> stop = cluster_stop(cluster, policy);
  std::vector<Candidate> candidates;
  for (const GroupState& group : cluster.groups) {
    Candidate candidate{.index = candidates.size(),
                        .id = group.id(),
                        .target = group.target,
                        .max = group.group->max,
                        .upcoming = group.upcoming,
                        .stop = stop ? NoScaleUpReason{*stop} : group_stop(group),
                        .failed_at = group.failed_at,
                        .autoprovisioned = group.group->autoprovisioned,
                        .node_template = templates.of_group(group, memory)};
    if (candidate.node_template) {
      const Node& node = *candidate.node_template->node;
      candidate.cost = limited_resources(node, cluster.gpu_label);
      std::ranges::remove_copy(group.group->zones, std::back_inserter(candidate.zones), zone_of(node));
    }
    candidates.push_back(std::move(candidate));
  }
  return candidates;
}

void propose_candidates(std::vector<Candidate>& candidates, std::span<PodGroup* const> pod_groups, Ledger& ledger,
                        const ClusterState& cluster, const TemplateMaker& templates, const ScaleUpPolicy& policy,
                        Time now) {
  if (!cluster.catalog || cluster_stop(cluster, policy)) return;
  int granted = 0;
  for (const PoolRequirements& wanted : pool_requirements_of(pod_groups)) {
    std::vector<Candidate> proposals;
    for (const NodePtr& template_node : cluster.catalog->template_nodes(wanted)) {
      const auto failure = cluster.failed_creations.find(template_node->name);
      const bool has_failed = failure != cluster.failed_creations.end();
      if (has_failed && now < failure->second.until()) continue;
      if (std::ranges::find(candidates, template_node->name, &Candidate::id) != candidates.end()) continue;
      proposals.push_back({.id = template_node->name,
                           .max = kMaxPool,
                           .has_failed = has_failed,
                           .to_create = template_node,
                           .node_template = templates.of_template_node(*template_node),
                           .cost = limited_resources(*template_node, cluster.gpu_label)});
    }
    match_pod_groups(proposals, pod_groups, ledger);
    std::erase_if(proposals, [](const Candidate& proposal) { return proposal.suited.empty(); });
    for (Candidate& proposal : proposals) {
      proposal.index = candidates.size();
      candidates.push_back(std::move(proposal));
    }
    if (!proposals.empty() && ++granted == kMaxProposedRequirements) break;
  }
}

void match_pod_groups(std::span<Candidate> candidates, std::span<PodGroup* const> pod_groups, Ledger& ledger) {
  const Ledger::Mark before = ledger.mark();
  std::vector<std::pair<Candidate*, NodeId>> samples;
  for (Candidate& group : candidates) {
    if (!group.node_template) continue;
    for (const Symbol& zone : group.zones) samples.emplace_back(&group, group.open_node(ledger, group.upcoming, zone));
  }
  for (PodGroup* pod_group : pod_groups) {
    const Fitter fitter = ledger.fitter(pod_group->sample());
    for (const auto& [group, node] : samples) {
      const bool listed = !group->suited.empty() && group->suited.back() == pod_group;
      if (listed || pod_group->hold_on(group->id) != nullptr) continue;
      if (fitter.suits(node) && fits_in(pod_group->sample().spec->request, ledger.free(node))) {
        group->suited.push_back(pod_group);
        group->has_failed = group->has_failed || waited_on(*group, *pod_group);
      }
    }
  }
  ledger.rollback(before);
}

}  // namespace stepdown
