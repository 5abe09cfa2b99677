#pragma once

#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "core/model/objects.hpp"
#include "core/scaledown/verdict.hpp"

namespace stepdown {

// The disruptions that each budget still allows, as a plan spends them.
class Budgets {
 public:
  struct Account {
    Symbol name;
    const Selector* selector = nullptr;
    int left = 0;
  };

  explicit Budgets(const All<DisruptionBudget>& budgets);

  // In name order.
  [[nodiscard]] std::span<Account* const> covering(const Pod& pod);
  // The pods that their budgets could not pay for, were all of these evicted.
  [[nodiscard]] std::vector<Blocker> overdrawn_by(std::span<const Pod* const> pods);
  void spend(std::span<const Pod* const> pods) { add(pods, -1); }

 private:
  struct InNamespace {
    std::vector<Account> accounts;
    std::unordered_map<Shared<Labels>, std::vector<Account*>> by_labels;
  };

  void add(std::span<const Pod* const> pods, int amount);

  std::unordered_map<Symbol, InNamespace> namespaces_;
};

}  // namespace stepdown
