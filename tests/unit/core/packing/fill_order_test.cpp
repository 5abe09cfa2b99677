#include "core/packing/fill_order.hpp"

#include "tests/unit/support/print.hpp"

namespace stepdown {

TEST_CASE("nodes that stay come first, those with most work left ahead, and a full one is left out") {
  CHECK(fill_order_of({{"retiring", "ci", true, 0.8, 1h},
                       {"brief", "ci", false, 0.5, 1min},
                       {"full", "ci", false, 1, 1h},
                       {"lasting", "ci", false, 0.5, 30min}}) == FillOrder{{"lasting"}, {"brief"}, {"retiring"}});
}

TEST_CASE("a large group does not crowd a small one out of the list, which stays short") {
  std::vector<NodeToFill> nodes{{"gpu-0", "gpu", false, 0.1, 1s}};
  for (int number = 0; number < 5000; ++number) nodes.push_back({fmt::format("ci-{}", number), "ci", false, 0.5, 1h});
  const FillOrder order = fill_order_of(nodes);
  CHECK(order.front() == std::vector<Symbol>{"ci-0", "gpu-0"});
  std::size_t names = 0;
  for (const auto& rank : order) names += rank.size();
  CHECK(names == 32);
  CHECK(std::ranges::none_of(order, &std::vector<Symbol>::empty));
}

}  // namespace stepdown
