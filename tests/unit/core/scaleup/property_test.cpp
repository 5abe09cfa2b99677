#include "tests/unit/core/scaleup/fixture.hpp"
#include "tests/unit/support/naive_fit.hpp"
#include "tests/unit/support/random_cluster.hpp"

namespace stepdown {
namespace {

struct RandomScaleUp : ScaleUpFixture {
  explicit RandomScaleUp(std::uint64_t seed) : dice(seed) {
    objects = random_cluster(dice);
    memory.seed = seed;
    for (int i = dice.below(4); i >= 0; --i) {
      const NodePtr template_node = random_node(dice, "blueprint").with([](Node& node) { node.cordoned = false; });
      group(fmt::format("g{}", i), template_node, dice.below(8));
      if (dice.one_in(3)) group(fmt::format("g{}-twin", i), template_node, dice.below(8));
    }
    for (int i = dice.below(6); i >= 0; --i) {
      const PodPtr pod = random_pod(dice, fmt::format("new-{}", i));
      pods(1 + dice.below(12), pod);
    }
    policy.expanders = {dice.pick({Expander::Random, Expander::LeastWaste, Expander::MostPods, Expander::LeastNodes})};
    policy.balance.enabled = dice.one_in(2);
    if (dice.one_in(4)) policy.max_nodes_total = static_cast<int>(objects.nodes.size()) + dice.below(5);
  }

  Dice dice;
};

TEST_CASE("a scale-up stays within bounds, buys no idle node, and does not depend on the order of the objects") {
  int bought = 0;
  for (const std::uint64_t seed : seeds(300)) {
    CAPTURE(seed);
    RandomScaleUp cluster{seed};
    int added = 0;
    for (const Growth& growth : cluster.plan().growths) {
      CHECK(growth.from + growth.add <= growth.max);
      CHECK(std::ssize(growth.pods()) >= growth.add);
      added += growth.add;
    }
    if (const int most = cluster.policy.max_nodes_total) CHECK(std::ssize(cluster.objects.nodes) + added <= most);
    CHECK(cluster.ledger->size() == cluster.objects.nodes.size());
    bought += added;

    RandomScaleUp reversed{seed};
    std::ranges::reverse(reversed.objects.pods);
    std::ranges::reverse(reversed.objects.nodes);
    std::ranges::reverse(reversed.cloud.groups);
    CHECK(reversed.growth() == RandomScaleUp{seed}.growth());
  }
  CHECK(bought > 0);
}

// Affinity and spread are left out: where they fit changes with every node that is added.
TEST_CASE("a pod that a new node would fit is not left out, and the next pass buys nothing more") {
  for (const std::uint64_t seed : seeds(300)) {
    CAPTURE(seed);
    RandomScaleUp cluster{seed};
    std::erase_if(cluster.objects.pods, [](const PodPtr& pod) {
      return !pod->spec->affinity.empty() || !pod->spec->spread.empty() || !pod->spec->anti_affinity.empty() ||
             !pod->spec->claims.empty();
    });
    const ScaleUpPlan plan = cluster.plan();
    for (const Growth& growth : plan.growths) cluster.group_named(growth.group).target += growth.add;

    NaiveCluster naive{cluster.objects};
    for (const NodeGroup& group : cluster.cloud.groups) {
      if (group.target == group.max || cluster.policy.max_nodes_total > 0) continue;
      naive.add_node(group.template_node);
      for (const Unmet& unmet : plan.unmet) CHECK_FALSE(naive.fits(*unmet.pods.front(), "blueprint"));
    }
    CHECK(cluster.growth() == "");
  }
}

}  // namespace
}  // namespace stepdown
