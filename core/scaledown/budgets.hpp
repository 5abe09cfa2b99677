#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/fit/query_index.hpp"
#include "core/model/objects.hpp"
#include "core/scaledown/verdict.hpp"

namespace stepdown {

// The disruptions that each budget still allows, as a plan spends them.
class Budgets {
 public:
  struct Account {
    Symbol ns;
    Symbol name;
    const Selector* selector = nullptr;
    int left = 0;
  };

  explicit Budgets(const All<DisruptionBudget>& budgets);
  Budgets(const Budgets&) = delete;
  Budgets& operator=(const Budgets&) = delete;

  // In name order.
  [[nodiscard]] std::span<Account* const> covering(const Pod& pod);
  // The pods that their budgets could not pay for, were all of these evicted.
  [[nodiscard]] std::vector<BlockingPod> overdrawn_by(std::span<const Pod* const> pods);
  void spend(std::span<const Pod* const> pods) { add(pods, -1); }

 private:
  // The first two keep its key from standing for anything else.
  struct Cover {
    Symbol ns;
    Shared<Labels> labels;
    std::vector<Account*> accounts;
  };

  void add(std::span<const Pod* const> pods, int amount);

  std::vector<Account> accounts_;
  QueryIndex<Account*> by_label_;
  ByIdentities<2, Cover> covers_;  // by namespace and labels, which replicas share
};

}  // namespace stepdown
