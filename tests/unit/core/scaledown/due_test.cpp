#include "core/scaledown/due.hpp"

#include <ranges>

#include "core/cluster/marks.hpp"
#include "tests/unit/core/cluster/fixture.hpp"

namespace stepdown {
namespace {

std::string names_in(const std::vector<RemovalOrder>& orders) {
  return fmt::to_string(fmt::join(orders | std::views::transform(&RemovalOrder::node), " "));
}

struct Due : OneGroup {
  std::vector<NodeVerdict> verdicts;
  Objects objects;
  ScaleDownMemory down;
  ScaleDownPolicy settings;

  // Unneeded for this long, of the ten minutes that it must wait.
  void unneeded(const Symbol& name, Duration time, int pods = 0) {
    join(a_node(name));
    verdict::Unneeded state{now - time, now - time + 10min};
    for (int i = 0; i < pods; ++i) {
      add(objects, a_pod(fmt::format("{}-{}", name, i)).on(name));
      state.evictions.push_back(objects.pods.back().get());
    }
    verdicts.push_back({.node = nodes.back().get(), .group = "ci", .verdict = state});
  }

  std::vector<RemovalOrder> orders() { return due_removals(verdicts, state(), objects.budgets, down, settings, now); }
  std::string due() { return names_in(orders()); }
  std::string abandoned() { return names_in(abandoned_removals(nodes, state(), down, policy, {now, now})); }
};

TEST_CASE_FIXTURE(Due, "a node is due when its timer has run, and its order names all that may go") {
  unneeded("a", 10min - 1s, 2);
  CHECK(due() == "");
  wait(1s);
  REQUIRE(due() == "a");
  const RemovalOrder order = orders().front();
  CHECK(order.node_uid == "uid-a");
  CHECK(order.command == CloudCommand{DeleteInstance{"ci", "a"}});
  CHECK(order.evictions == std::set<std::string>{"uid-a-0", "uid-a-1"});
}

TEST_CASE_FIXTURE(Due, "a node that is retiring, or in no group, is never due") {
  unneeded("foreign", 1h);
  group().instances.clear();
  unneeded("retiring", 1h);
  verdicts.back().verdict = verdict::Retiring{now - 1h, now - 50min};
  CHECK(due() == "");
}

TEST_CASE_FIXTURE(Due, "empty nodes come first, then the longest unneeded, within each limit on parallelism") {
  unneeded("drain-new", 1h, 1);
  unneeded("drain-old", 4h, 1);
  unneeded("empty-new", 2h);
  unneeded("empty-old", 3h);
  CHECK(due() == "empty-old empty-new drain-old");
  settings.max_empty_parallelism = 1;
  settings.max_drain_parallelism = 2;
  CHECK(due() == "empty-old drain-old drain-new");
  down.removal_began({.node = "under-way", .evictions = {"uid"}}, now);
  CHECK(due() == "empty-old drain-old");
  settings.max_parallelism = 2;
  CHECK(due() == "empty-old");
}

TEST_CASE_FIXTURE(Due, "removals that start together share a disruption budget") {
  settings.max_drain_parallelism = 10;
  add(objects, DisruptionBudget{"default", "all", Selector{}, 3});
  unneeded("a", 3h, 2);
  unneeded("b", 2h, 2);
  unneeded("c", 1h, 1);
  CHECK(due() == "a c");
}

TEST_CASE_FIXTURE(Due, "a cooldown holds every group, or only its own") {
  unneeded("a", 1h);
  settings.delay_after_delete = 1min;
  Duration length{};
  const RemovalOrder other{.node = "x", .command = DeleteInstance{"other", "x"}};
  SUBCASE("after a scale-up") {
    down.added_nodes("other", now);
    length = settings.delay_after_add;
  }
  SUBCASE("after a removal") {
    down.removal_began(other, now);
    length = settings.delay_after_delete;
  }
  SUBCASE("after a failure") {
    down.removal_began(other, now);
    down.removal_ended("x", {RemovalEnd::FailedToDelete}, now);
    length = settings.delay_after_failure;
  }
  wait(length - 1s);
  settings.delays_per_group = true;
  CHECK(due() == "a");
  settings.delays_per_group = false;
  CHECK(due() == "");
  wait(1s);
  CHECK(due() == "a");
}

TEST_CASE_FIXTURE(Due, "marks that no removal of ours explains are resumed") {
  const auto tainted = [](const Symbol& name) { return a_node(name).taint(kDeletionTaint.str() + "=1:NoSchedule"); };
  join(tainted("tainted"));
  join(a_node("cordoned-by-us").cordoned().annotation(kCordonedAnnotation, "true"));
  join(a_node("cordoned-by-hand").cordoned());
  join(tainted("going")).state = InstanceState::Deleting;
  nodes.push_back(tainted("foreign"));
  CHECK(abandoned() == "cordoned-by-us tainted");

  down.removal_began({.node = "tainted"}, now);
  CHECK(abandoned() == "cordoned-by-us");
  down.removal_ended("tainted", {RemovalEnd::Aborted}, now);
  CHECK(abandoned() == "cordoned-by-us");  // the cache may not show yet that its marks were lifted
  wait(policy.view_lag);
  CHECK(abandoned() == "cordoned-by-us tainted");
}

TEST_CASE_FIXTURE(Due, "what has no Node goes within the same limits, and is not retried at once") {
  const std::vector<CleanupCommand> commands{{DeleteInstance{"ci", "a"}, true}, {DeleteInstance{"ci", "b"}}};
  const auto cleanups = [&] {
    std::vector<RemovalOrder> all = orders();
    add_cleanup_removals(all, commands, down, settings, now);
    return fmt::to_string(fmt::join(all | std::views::transform(&RemovalOrder::subject), ", "));
  };
  CHECK(cleanups() == "instance a of group ci, instance b of group ci");
  SUBCASE("parallelism") {
    unneeded("empty", 1h);
    settings.max_parallelism = 2;
    CHECK(cleanups() == "empty, instance a of group ci");
  }
  SUBCASE("with scale-down off, only what never ran") {
    settings.enabled = false;
    CHECK(cleanups() == "instance b of group ci");
  }
  SUBCASE("a refusal") {
    const RemovalOrder order{.command = commands[0].command};
    down.removal_began(order, now);
    CHECK(cleanups() == "instance b of group ci");
    down.removal_ended(order.subject(), {RemovalEnd::FailedToDelete}, now);
    CHECK(cleanups() == "instance b of group ci");
    wait(settings.delay_after_failure);
    CHECK(cleanups() == "instance a of group ci, instance b of group ci");
  }
}

}  // namespace
}  // namespace stepdown
