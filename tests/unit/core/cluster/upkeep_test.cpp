#include "core/cluster/upkeep.hpp"

#include "tests/unit/core/cluster/fixture.hpp"

namespace stepdown {
namespace {

using Commands = std::vector<CloudCommand>;

struct Upkeep : OneGroup {
  Commands upkeep() { return plan_upkeep(state(), memory, policy, now); }
};

TEST_CASE_FIXTURE(Upkeep, "an instance that never registers is deleted once, and one with an unready Node is not") {
  join(a_node("unready").unready());
  launch("silent");
  CHECK(upkeep().empty());
  wait(policy.provision_time + 1s);
  CHECK(upkeep() == Commands{DeleteInstance{"ci", "silent"}});
  order(DeleteInstance{"ci", "silent"});
  CHECK(upkeep().empty());
}

TEST_CASE_FIXTURE(Upkeep, "duds are deleted down to the group's minimum, and below it only by force") {
  group().min = 1;
  for (const char* name : {"a", "b"}) launch(name).launch_failure = ProviderFault{"Quota"};
  CHECK(upkeep() == Commands{DeleteInstance{"ci", "a"}});
  policy.force_delete_unregistered = true;
  CHECK(upkeep() == Commands{DeleteInstance{"ci", "a"}, DeleteInstance{"ci", "b"}});
}

TEST_CASE_FIXTURE(Upkeep, "a target that no instance fills is lowered, but not below the minimum") {
  join(a_node("a"));
  group().target = 5;
  CHECK(upkeep().empty());
  wait(policy.provision_time + 1s);
  CHECK(upkeep() == Commands{Resize{"ci", 5, 1}});
  group().min = 2;
  CHECK(upkeep() == Commands{Resize{"ci", 5, 2}});
}

TEST_CASE_FIXTURE(Upkeep, "only an auto-provisioned group is deleted, after an unbroken spell of being empty") {
  const auto after_a_spell = [&] {
    CHECK(upkeep().empty());
    wait(policy.idle_group_time + 1s);
    return upkeep();
  };
  CHECK(after_a_spell().empty());
  group().autoprovisioned = true;
  CHECK(after_a_spell() == Commands{DeleteGroup{"ci"}});
  group().target = 1;
  CHECK(upkeep().empty());
  group().target = 0;
  CHECK(after_a_spell() == Commands{DeleteGroup{"ci"}});
}

}  // namespace
}  // namespace stepdown
