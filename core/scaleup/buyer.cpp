#include "core/scaleup/buyer.hpp"

#include <algorithm>

#include "core/scaleup/estimator.hpp"
#include "core/scaleup/expanders.hpp"

namespace stepdown {
namespace {

// Pods that spread over zones make groups take turns, a node a round. This bounds the work; the next pass goes on.
constexpr std::size_t kMostRepeatRounds = 200;

std::vector<Option> weigh_options(std::span<Candidate> candidates, Ledger& ledger, const Allowance& allowance) {
  std::vector<Option> options;
  for (Candidate& group : candidates) {
    if (allowance.refusal(group)) continue;
    std::erase_if(group.suited, [](const Demand* demand) { return demand->met(); });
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

Buyer::Buyer(Ledger& ledger, Seating& seating, std::span<Candidate> candidates, Allowance allowance,
             std::vector<Demand*> demands)
    : ledger_(ledger),
      seating_(seating),
      candidates_(candidates),
      allowance_(std::move(allowance)),
      unmet_(std::move(demands)) {}

const Candidate* Buyer::seller_of(NodeId node) const {
  const auto seller = sellers_.find(node);
  return seller != sellers_.end() ? seller->second : nullptr;
}

void Buyer::receive(NodeId node, const Candidate& group) {
  seating_.expect(node);
  sellers_.emplace(node, &group);
  bought_.push_back(&group);
}

void Buyer::grow_to(Candidate& group, int size) {
  const std::size_t known = seating_.expected();
  while (group.target + allowance_.added(group) < size && !allowance_.refusal(group)) {
    if (group.shape) receive(group.open_node(ledger_, group.upcoming + allowance_.added(group)), group);
    allowance_.spend(group);
  }
  if (seating_.expected() > known) use_new_room(known);
}

void Buyer::serve_demands(const ScaleUpPolicy& policy, int cluster_size, std::mt19937_64& random) {
  for (std::size_t round = 0; round < candidates_.size() + kMostRepeatRounds; ++round) {
    std::vector<Option> options = weigh_options(candidates_, ledger_, allowance_);
    if (options.empty()) return;
    buy_from(choose_group(std::move(options), policy, cluster_size, random));
  }
  unmet_.clear();
}

void Buyer::buy_from(Candidate& group) {
  const std::size_t known = seating_.expected();
  const Estimate estimate = pack_new_nodes(group, ledger_, allowance_);
  for (const auto& [node, seller] : estimate.nodes) receive(node, *seller);
  for (const auto& [demand, node] : estimate.placements) seating_.record(*demand, estimate.nodes[node].id);
  use_new_room(known);
  // The group that won has room for more in the next pass, so the rest of its pods do not go to a worse one.
  if (allowance_.refusal(group) == Obstacle{GroupStop::MaxNodesPerScaleUp}) put_off(group.suited);
}

void Buyer::use_new_room(std::size_t known) {
  for (Demand* demand : unmet_) {
    if (depends_on_others(demand->sample())) {
      seating_.seat(*demand);
    } else {
      seating_.seat_on_newer(*demand, known);
    }
  }
  std::erase_if(unmet_, [](const Demand* demand) { return demand->met(); });
}

void Buyer::put_off(std::vector<Demand*> demands) {
  std::ranges::sort(demands);
  const auto is_put_off = [&](Demand* demand) { return std::ranges::binary_search(demands, demand); };
  std::erase_if(unmet_, is_put_off);
  for (Candidate& group : candidates_) std::erase_if(group.suited, is_put_off);
}

}  // namespace stepdown
