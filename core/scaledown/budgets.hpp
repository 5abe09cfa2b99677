#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/fit/identity.hpp"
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
  [[nodiscard]] std::vector<BlockingPod> overdrawn_by(std::span<const Pod* const> pods);
  void spend(std::span<const Pod* const> pods) { add(pods, -1); }

 private:
  struct InNamespace {
    std::vector<Account> accounts;
    boost::unordered_flat_map<Shared<Labels>, std::vector<Account*>> by_labels;
  };

  void add(std::span<const Pod* const> pods, int amount);

  ByIdentity<InNamespace> namespaces_;
};

}  // namespace stepdown
