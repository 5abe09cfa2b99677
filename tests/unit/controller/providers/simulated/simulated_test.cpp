#include "controller/providers/simulated/simulated.hpp"

#include "controller/providers/simulated/config.hpp"
#include "tests/unit/support/print.hpp"
#include "tests/unit/support/scratch.hpp"

namespace stepdown::simulated {

TEST_CASE("the config and a list of Nodes give a view, with no cluster to ask") {
  const Scratch scratch;
  const GroupFlags flags{scratch.write("groups.yaml", "groups: [{name: ci, cpu: 4, memory: 1Gi}]"), {"0:7:ci"}};
  const All<Node> nodes{std::make_shared<const Node>(Node{.name = "ours", .labels = {{kGroupLabel, "ci"}}}),
                        std::make_shared<const Node>(Node{.name = "other"})};
  const CloudView view = provider_kind().offline_view(flags, nodes);
  const NodeGroup& group = view.groups.at(0);
  CHECK(group.max == 7);
  CHECK(group.target == 1);
  CHECK(group.instances.at(0).node == "ours");
  CHECK(group.cluster == view.cluster);
  CHECK_FALSE(view.cluster.empty());
}

}  // namespace stepdown::simulated
