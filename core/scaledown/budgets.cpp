#include "core/scaledown/budgets.hpp"

#include <algorithm>

namespace stepdown {

Budgets::Budgets(const All<DisruptionBudget>& budgets) {
  for (const auto& budget : budgets) {
    if (!budget->selector) continue;
    namespaces_[identity(budget->ns)].accounts.push_back(
        {budget->name, &*budget->selector, budget->disruptions_allowed});
  }
  for (auto& [ns, held] : namespaces_) std::ranges::sort(held.accounts, {}, &Account::name);
}

std::span<Budgets::Account* const> Budgets::covering(const Pod& pod) {
  const auto held = namespaces_.find(identity(pod.ns));
  if (held == namespaces_.end()) return {};
  const auto [entry, is_new] = held->second.by_labels.try_emplace(pod.labels);
  if (is_new) {
    for (Account& account : held->second.accounts) {
      if (account.selector->matches(*pod.labels)) entry->second.push_back(&account);
    }
  }
  return entry->second;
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
