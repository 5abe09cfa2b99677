#include "tests/unit/core/cluster/fixture.hpp"

namespace stepdown {
namespace {

const ProviderFault kFault{"Quota", "no more cores"};

TEST_CASE_FIXTURE(OneGroup, "resizes count from the moment they are ordered, and once only") {
  order(Resize{"ci", 0, 2});
  order(Resize{"ci", 2, 3});
  CHECK(group_state().target == 3);
  group().target = 2;
  CHECK(group_state().target == 3);
  CHECK(memory.pending_commands.size() == 1);
  group().target = 3;
  CHECK(group_state().target == 3);
  CHECK(memory.pending_commands.empty());
}

TEST_CASE_FIXTURE(OneGroup, "an order with no answer yet is never forgotten") {
  memory.ordered(Resize{"ci", 0, 2}, now);
  wait(10min);
  CHECK(group_state().target == 2);
}

TEST_CASE_FIXTURE(OneGroup, "a resize that changed nothing is dropped, and only a failure backs the group off") {
  order(Resize{"ci", 0, 2}, outcome::Outdated{});
  CHECK(group_state().target == 0);
  CHECK_FALSE(group_state().backoff);
  order(Resize{"ci", 0, 2}, outcome::Failed{kFault});
  CHECK(group_state().target == 0);
  CHECK(group_state().backoff);
}

TEST_CASE_FIXTURE(OneGroup, "a resize whose reply was lost counts until a fresh view settles it") {
  order(Resize{"ci", 0, 2}, outcome::Unknown{kFault});
  now += 2 * policy.view_lag;
  CHECK(group_state().target == 2);

  wait(0s);
  SUBCASE("it took effect") {
    group().target = 2;
    CHECK(group_state().target == 2);
    CHECK_FALSE(group_state().backoff);
  }
  SUBCASE("it did not") {
    CHECK(group_state().target == 0);
    CHECK(group_state().backoff);
  }
}

TEST_CASE_FIXTURE(OneGroup, "a failed delete does not stop a group from growing") {
  join(a_node("a"));
  order(DeleteInstance{"ci", "a"}, outcome::Failed{kFault});
  CHECK_FALSE(group_state().backoff);
  CHECK(group_state().nodes.size() == 1);
}

TEST_CASE_FIXTURE(OneGroup, "back-off doubles up to its limit, and starts again after a quiet spell") {
  const auto fail = [&] {
    memory.back_off("ci", kFault, policy, now);
    return group_state().backoff.value().length;
  };
  for (const Duration expected : {5min, 10min, 20min, 30min, 30min}) {
    CHECK(fail() == expected);
    CHECK(fail() == expected);  // another instance of the same scale-up
    wait(expected);
  }
  wait(policy.backoff_reset);
  CHECK_FALSE(group_state().failed_at);
  CHECK(fail() == 5min);
}

TEST_CASE_FIXTURE(OneGroup, "a group is being created until the view has it, or the attempt fails") {
  const CreateGroup create{"pool", a_node("blueprint")};
  memory.ordered(create, now);
  CHECK(state().creating_group);
  SUBCASE("it appears") {
    memory.answered(create, outcome::Done{}, policy, now);
    CHECK(state().creating_group);
    cloud.groups.push_back({.id = "pool"});
  }
  SUBCASE("it fails") {
    memory.answered(create, outcome::Failed{kFault}, policy, now);
    CHECK(state().failed_creations.contains("pool"));
  }
  CHECK_FALSE(state().creating_group);
}

TEST_CASE_FIXTURE(OneGroup, "a growth is not counted twice when a deletion has put the target back") {
  join(a_node("old"));
  order(Resize{"ci", 1, 2});
  order(DeleteInstance{"ci", "old"});
  group().instances = {{"new", "test://new"}};
  CHECK(group_state().target == 1);
}

}  // namespace
}  // namespace stepdown
