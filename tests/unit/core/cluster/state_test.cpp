#include "tests/unit/core/cluster/fixture.hpp"

namespace stepdown {
namespace {

TEST_CASE_FIXTURE(OneGroup, "a node is matched by its provider ID, or else by its name") {
  join(a_node("by-id"));
  join(a_node("by-name").with([](Node& node) { node.provider_id.clear(); })) = {.id = "machine", .node = "by-name"};
  nodes.push_back(a_node("foreign").with([](Node& node) { node.provider_id.clear(); }));

  const ClusterState cluster = state();
  CHECK(cluster.of(*nodes[0]).instance->id == "by-id");
  CHECK(cluster.of(*nodes[1]).instance->id == "machine");
  CHECK(cluster.group_of(*nodes[2]) == nullptr);
  CHECK(cluster.groups.front().counts.ready == 2);
  CHECK(cluster.counts.ready == 3);
}

TEST_CASE_FIXTURE(OneGroup, "a node whose instance is going leaves its group, and nothing is expected in its place") {
  Instance& instance = join(a_node("a"));
  SUBCASE("the view says so") {
    instance.state = InstanceState::Deleting;
    group().target = 0;
  }
  SUBCASE("we ordered it, and the view lags") { order(DeleteInstance{"ci", "a"}); }

  CHECK(state().of(*nodes[0]).readiness == Readiness::BeingDeleted);
  CHECK(group_state().nodes.empty());
  CHECK(group_state().upcoming == 0);
}

TEST_CASE_FIXTURE(OneGroup, "the cluster is unhealthy only above both the count and the percentage") {
  const auto healthy_with = [&](int ready, int unready) {
    nodes.clear();
    group().instances.clear();
    group().target = 0;
    for (int i = 0; i < ready; ++i) join(a_node(fmt::format("ready-{}", i)));
    for (int i = 0; i < unready; ++i) join(a_node(fmt::format("unready-{}", i)).unready());
    return state().healthy;
  };
  CHECK(healthy_with(0, 3));
  CHECK_FALSE(healthy_with(0, 4));
  CHECK(healthy_with(11, 9));
  CHECK_FALSE(healthy_with(10, 9));
}

TEST_CASE_FIXTURE(OneGroup, "nodes that do not come within the provision time are given up, and the group backs off") {
  Duration limit = policy.provision_time;
  SUBCASE("the flag's") {}
  SUBCASE("the group's own") { group().options.provision_time = limit = 2min; }
  group().target = 2;
  CHECK(group_state().upcoming == 2);
  wait(limit);
  CHECK(group_state().upcoming == 2);

  wait(1s);
  const GroupState late = group_state();
  CHECK(late.upcoming == 0);
  REQUIRE(late.backoff);
  CHECK(late.backoff->fault.code == "timeout");

  wait(policy.initial_backoff);
  CHECK_FALSE(group_state().backoff);
  CHECK(group_state().failed_at);
  CHECK(memory.failures.size() == 1);
}

TEST_CASE_FIXTURE(OneGroup, "a further increase starts the provision time afresh") {
  group().target = 1;
  CHECK(group_state().upcoming == 1);
  wait(10min);
  order(Resize{"ci", 1, 2});
  group().target = 2;
  wait(10min);
  CHECK(group_state().upcoming == 2);
}

TEST_CASE_FIXTURE(OneGroup, "an instance that fails to launch has failed at once, and its fault is the group's") {
  launch("a").launch_failure = ProviderFault{"OutOfResource", "the zone is sold out"};
  launch("b");

  const GroupState failed = group_state();
  CHECK(failed.failed_instances == std::vector<const Instance*>{&group().instances.front()});
  CHECK(failed.upcoming == 1);
  REQUIRE(failed.backoff);
  CHECK(failed.backoff->fault.code == "OutOfResource");
}

TEST_CASE_FIXTURE(OneGroup, "an instance that never registers counts as failed") {
  policy.unregistered_time = 5min;
  launch("a");
  CHECK(state().counts.unregistered == 1);
  CHECK(group_state().failed_instances.empty());
  wait(5min + 1s);
  CHECK(state().counts.long_unregistered == 1);
  CHECK(group_state().failed_instances.size() == 1);
}

TEST_CASE_FIXTURE(OneGroup, "the cloud's limits replace the flags', one by one") {
  policy.limits.max = {{kCpu, "100"_q}, {kMemory, "1Ti"_q}};
  cloud.limits.max = {{kCpu, "8"_q}};
  CHECK(state().limits.max == ResourceList{{kCpu, "8"_q}, {kMemory, "1Ti"_q}});
}

}  // namespace
}  // namespace stepdown
