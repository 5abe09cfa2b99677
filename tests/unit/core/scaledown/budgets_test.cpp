#include "core/scaledown/budgets.hpp"

#include "tests/unit/support/builders.hpp"
#include "tests/unit/support/print.hpp"

namespace stepdown {
namespace {

TEST_CASE("a budget covers the pods of its namespace that it selects: all if its selector is empty, none if absent") {
  const Objects objects =
      objects_of(DisruptionBudget{"default", "web", Selector::parse("app=web")},
                 DisruptionBudget{"default", "none", std::nullopt}, DisruptionBudget{"default", "all", Selector{}});
  Budgets budgets{objects.budgets};
  const auto covering = [&](const PodPtr& pod) {
    std::vector<Symbol> names;
    for (const Budgets::Account* account : budgets.covering(*pod)) names.push_back(account->name);
    return fmt::to_string(fmt::join(names, " "));
  };
  CHECK(covering(a_pod("p").label("app", "web")) == "all web");
  CHECK(covering(a_pod("p").label("app", "db")) == "all");
  CHECK(covering(a_pod("p").label("app", "web").in("other")) == "");
}

TEST_CASE("a budget is spent across nodes, and asking spends nothing") {
  const Objects objects = objects_of(DisruptionBudget{"default", "web", Selector{}, 2}, a_pod("a"), a_pod("b"));
  const std::vector<const Pod*> both{objects.pods[0].get(), objects.pods[1].get()};
  Budgets budgets{objects.budgets};
  CHECK(budgets.overdrawn_by(both).empty());
  CHECK(budgets.overdrawn_by(both).empty());

  budgets.spend(std::span{both}.first(1));
  const std::vector<BlockingPod> unpaid = budgets.overdrawn_by(both);
  REQUIRE(unpaid.size() == 1);
  CHECK(sentence(unpaid.front()) == "default/b is under the disruption budget web, which has no room");
}

}  // namespace
}  // namespace stepdown
