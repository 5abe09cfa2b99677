#include "core/scaledown/minimums.hpp"

#include "tests/unit/core/cluster/fixture.hpp"

namespace stepdown {
namespace {

struct FourNodes : OneGroup {
  int min_nodes = 0;

  FourNodes() {
    for (const char* name : {"a", "b", "c", "d"}) join(a_node(name));
  }

  // How many nodes can be taken in order, and what keeps the next.
  std::string taken() {
    const ClusterState cluster = state();
    const Objects objects{.nodes = nodes};
    Minimums minimums{cluster, Ledger{objects}, {}, min_nodes};
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      if (const auto floor = minimums.forbid(*nodes[i])) return fmt::format("{}: {}", i, sentence(*floor, {}));
      minimums.take(*nodes[i]);
    }
    return "all";
  }
};

TEST_CASE_FIXTURE(FourNodes, "a group keeps its minimum, counting from a target that someone has lowered") {
  CHECK(taken() == "all");
  group().min = 1;
  CHECK(taken() == "3: the group ci must keep 1");
  group().target = 2;
  CHECK(taken() == "1: the group ci must keep 1");
}

TEST_CASE_FIXTURE(FourNodes, "nodes that have not come yet do not make up a group's minimum") {
  group().min = 3;
  group().target = 10;
  CHECK(taken() == "1: the group ci must keep 3");
}

TEST_CASE_FIXTURE(FourNodes, "--min-nodes counts and keeps ready nodes only") {
  min_nodes = 3;
  CHECK(taken() == "1: --min-nodes keeps 3");
  nodes[0] = a_node("a").unready();
  nodes[1] = a_node("b").unready();
  CHECK(taken() == "2: --min-nodes keeps 3");
}

TEST_CASE_FIXTURE(FourNodes, "the cluster keeps its least cores") {
  policy.limits.min = {{kCpu, "8"_q}};
  CHECK(taken() == "2: the cluster must keep 8 of cpu");
}

TEST_CASE_FIXTURE(FourNodes, "a least number of GPUs keeps only the nodes that have them") {
  policy.limits.min = {{"a100", "4"_q}};
  nodes[3] = a_node("d").label("gpu-type", "a100").has("nvidia.com/gpu", "2");
  CHECK(taken() == "3: the cluster must keep 4 of a100");
}

}  // namespace
}  // namespace stepdown
