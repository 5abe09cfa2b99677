#include "core/scaledown/budgets.hpp"

#include <algorithm>

namespace stepdown {

Budgets::Budgets(const All<DisruptionBudget>& budgets) {
  accounts_.reserve(budgets.size());  // the index points into it
  for (const auto& budget : budgets) {
    if (!budget->selector) continue;
    accounts_.push_back({budget->ns, budget->name, &*budget->selector, budget->disruptions_allowed});
    by_label_.add(PodQuery{{{.selector = budget->selector, .namespaces = {budget->ns}}}}, &accounts_.back());
  }
}

std::span<Budgets::Account* const> Budgets::covering(const Pod& pod) {
  if (accounts_.empty()) return {};
  const auto [cover, is_new] = covers_.try_emplace({identity(pod.ns), pod.labels.address()});
  std::vector<Account*>& found = cover->second.accounts;
  if (!is_new) return found;
  cover->second = {pod.ns, pod.labels};
  by_label_.for_each_candidate(pod, [&](Account* account) {
    if (account->ns == pod.ns && account->selector->matches(*pod.labels)) found.push_back(account);
  });
  std::ranges::sort(found, {}, &Account::name);
  return found;
}

std::vector<BlockingPod> Budgets::overdrawn_by(std::span<const Pod* const> pods) {
  std::vector<BlockingPod> unpaid;
  for (const Pod* pod : pods) {
    for (Account* account : covering(*pod)) {
      if (--account->left < 0) unpaid.push_back({pod, BlockingPodReason::NotEnoughPdb, account->name});
    }
  }
  add(pods, 1);
  return unpaid;
}

void Budgets::add(std::span<const Pod* const> pods, int amount) {
  for (const Pod* pod : pods) {
    for (Account* account : covering(*pod)) account->left += amount;
  }
}

}  // namespace stepdown
