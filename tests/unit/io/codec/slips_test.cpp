#include "io/codec/slips.hpp"

#include "tests/unit/support/print.hpp"

namespace stepdown {

TEST_CASE("a dump that lacks its pods, its nodes or their status is named") {
  const auto node = std::make_shared<const Node>(Node{.name = "a", .allocatable = {"2"_q}});
  const auto stripped = std::make_shared<const Node>(Node{.name = "a"});
  Pod waiting;
  Pod running;
  running.node = "a";
  const auto slips_of = [](All<Node> nodes, const std::vector<Pod>& pods) {
    Objects objects{.nodes = std::move(nodes)};
    for (const Pod& pod : pods) objects.pods.push_back(std::make_shared<const Pod>(pod));
    return fmt::to_string(fmt::join(dump_slips(objects), "\n"));
  };
  CHECK(slips_of({node}, {running}).empty());
  CHECK(slips_of({}, {waiting}).empty());
  CHECK(slips_of({node}, {}).starts_with("the files have nodes but no pods"));
  CHECK(slips_of({}, {running, running}).starts_with("pods on nodes that are not in the files are left out: 2 in all"));
  CHECK(slips_of({stripped}, {running}).starts_with("no node in the files has a status"));
}

}  // namespace stepdown
