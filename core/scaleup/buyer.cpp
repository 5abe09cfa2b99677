#include "core/scaleup/buyer.hpp"

#include <algorithm>

#include "core/scaleup/estimator.hpp"
#include "core/scaleup/expanders.hpp"

namespace stepdown {
namespace {

// Pods that spread over zones make groups take turns, a node a round. This bounds the work; the next pass goes on.
constexpr std::size_t kMaxRepeatRounds = 200;

std::vector<Option> weigh_options(std::span<Candidate> candidates, Ledger& ledger, const Allowance& allowance) {
  std::vector<Option> options;
  for (Candidate& group : candidates) {
    if (allowance.refusal(group)) continue;
    std::erase_if(group.suited, [](const PodGroup* pod_group) { return pod_group->met(); });
    if (group.suited.empty()) continue;
    const Ledger::Mark before = ledger.mark();
    Allowance trial = allowance;
    const Estimate estimate = pack_new_nodes(group, ledger, trial);
    ledger.rollback(before);
    if (estimate.nodes.empty()) continue;
    options.push_back({&group, static_cast<int>(estimate.nodes.size()), static_cast<int>(estimate.placements.size()),
                       estimate.requested});
  }
  return options;
}

}  // namespace

Buyer::Buyer(Ledger& ledger, PendingPodPlacer& placer, std::span<Candidate> candidates, Allowance allowance,
             std::vector<PodGroup*> pod_groups)
    : ledger_(ledger),
      placer_(placer),
      candidates_(candidates),
      allowance_(std::move(allowance)),
      unmet_(std::move(pod_groups)) {}

const Candidate* Buyer::group_of_new_node(NodeId node) const {
  const auto node_group = new_node_groups_.find(node);
  return node_group != new_node_groups_.end() ? node_group->second : nullptr;
}

void Buyer::receive(NodeId node, const Candidate& group) {
  placer_.expect(node);
  new_node_groups_.emplace(node, &group);
  bought_.push_back(&group);
}

void Buyer::grow_to(Candidate& group, int size) {
  const std::size_t known = placer_.expected();
  while (group.target + allowance_.added(group) < size && !allowance_.refusal(group)) {
    if (group.node_template) receive(group.open_node(ledger_, group.upcoming + allowance_.added(group)), group);
    allowance_.spend(group);
  }
  if (placer_.expected() > known) use_new_room(known);
}

void Buyer::serve_pod_groups(const ScaleUpPolicy& policy, int cluster_size, std::mt19937_64& random) {
  for (std::size_t round = 0; round < candidates_.size() + kMaxRepeatRounds; ++round) {
    std::vector<Option> options = weigh_options(candidates_, ledger_, allowance_);
    if (options.empty()) return;
    buy_from(choose_group(std::move(options), policy, cluster_size, random));
  }
  unmet_.clear();
}

void Buyer::buy_from(Candidate& group) {
  const std::size_t known = placer_.expected();
  const Estimate estimate = pack_new_nodes(group, ledger_, allowance_);
  for (const auto& [node, node_group] : estimate.nodes) receive(node, *node_group);
  for (const auto& [pod_group, node] : estimate.placements) placer_.record(*pod_group, estimate.nodes[node].id);
  use_new_room(known);
  // The group that won has room for more in the next pass, so the rest of its pods do not go to a worse one.
  if (allowance_.refusal(group) == NoScaleUpReason{GroupSkipReason::MaxNodesPerScaleUp}) put_off(group.suited);
}

void Buyer::use_new_room(std::size_t known) {
  for (PodGroup* pod_group : unmet_) {
    if (depends_on_others(pod_group->sample())) {
      placer_.place(*pod_group);
    } else {
      placer_.place_on_newer(*pod_group, known);
    }
  }
  std::erase_if(unmet_, [](const PodGroup* pod_group) { return pod_group->met(); });
}

void Buyer::put_off(std::vector<PodGroup*> pod_groups) {
  std::ranges::sort(pod_groups);
  const auto is_put_off = [&](PodGroup* pod_group) { return std::ranges::binary_search(pod_groups, pod_group); };
  std::erase_if(unmet_, is_put_off);
  for (Candidate& group : candidates_) std::erase_if(group.suited, is_put_off);
}

}  // namespace stepdown
