#include "core/cluster/cleanup.hpp"

#include "tests/unit/core/cluster/fixture.hpp"

namespace stepdown {
namespace {

using Commands = std::vector<CloudCommand>;

struct Cleaning : OneGroup {
  Cleaning() { policy.max_observation_gap = 24h; }

  Cleanup cleanup() { return plan_cleanup(nodes, state(), memory, policy, now); }
  Commands commands() {
    Commands all;
    for (const CleanupCommand& each : cleanup().commands) all.push_back(each.command);
    return all;
  }
  // Of the last instance, once it is overdue: "removed", or why it is kept.
  std::string fate() {
    std::ignore = state();
    wait(policy.provision_time);
    const auto kept = cleanup().unregistered.back().kept;
    CHECK(commands().empty() == kept.has_value());
    return kept ? std::string{name_of(kept->reason)} : "removed";
  }
  void add_unmatched_node(const std::string& provider_id) {
    nodes.push_back(a_node("stranger").with([&](Node& node) { node.provider_id = provider_id; }));
  }
};

TEST_CASE_FIXTURE(Cleaning, "an instance that never registers is deleted once, and one with an unready Node is not") {
  join(a_node("unready").unready());
  launch("silent");
  CHECK(commands().empty());
  wait(policy.provision_time);
  CHECK(commands() == Commands{DeleteInstance{"ci", "silent"}});
  order(DeleteInstance{"ci", "silent"});
  CHECK(commands().empty());
}

TEST_CASE_FIXTURE(Cleaning, "an instance stays while some Node may be it") {
  join(a_node("a"));
  launch("i-7").provider_id = "aws:///eu-west-1a/i-7";
  for (const char* id : {"", "k3s://ip-10-0-0-7", "aws:////i-7", "aws:///eu-west-1b/I-7"}) {
    CAPTURE(id);
    add_unmatched_node(id);
    CHECK(fate() == "MayBeANode");
    nodes.pop_back();
  }
  add_unmatched_node("aws:///eu-west-1a/i-8");
  CHECK(fate() == "removed");
}

TEST_CASE_FIXTURE(Cleaning, "a Node that we saw before the instance existed is not that instance") {
  join(a_node("a"));
  add_unmatched_node("");
  std::ignore = state();
  wait(1h);
  SUBCASE("the view showed that it did not exist") {
    std::ignore = state();
    launch("new");
    CHECK(fate() == "removed");
  }
  SUBCASE("the view was old") {
    cloud.as_of = kNow;
    std::ignore = state();
    launch("new");
    CHECK(fate() == "MayBeANode");
  }
}

TEST_CASE_FIXTURE(Cleaning, "a replacement may have taken over its predecessor's Node") {
  join(a_node("a"));
  join(a_node("b"));
  std::ignore = state();
  wait(1h);
  std::ignore = state();
  group().instances.back() = {"replacement", "test://replacement"};
  CHECK(fate() == "MayBeANode");

  memory = {};  // after a restart its labels give it away
  group().template_node = a_node("template").label("pool", "ci");
  CHECK(fate() == "removed");
  nodes.back() = a_node("b").label("pool", "ci");
  CHECK(fate() == "MayBeANode");
}

TEST_CASE_FIXTURE(Cleaning, "or one that never had a provider ID") {
  join(a_node("a"));
  group().template_node = a_node("template").label("pool", "ci");
  nodes.push_back(a_node("host").label("pool", "ci").with([](Node& node) { node.provider_id.clear(); }));
  std::ignore = state();
  wait(1h);
  std::ignore = state();
  launch("replacement");
  CHECK(fate() == "MayBeANode");
}

TEST_CASE_FIXTURE(Cleaning, "an instance stays unless its group is known to be this cluster's") {
  launch("a");
  CHECK(fate() == "MayBeAnotherClusters");
  SUBCASE("that we grew it is not enough") {
    order(Resize{"ci", 0, 1});
    CHECK(fate() == "MayBeAnotherClusters");
    group().instances[0].registration = Registration::NotYet;
    CHECK(fate() == "removed");
  }
  SUBCASE("the cloud names the cluster") {
    cloud.cluster = "ours";
    group().cluster = "theirs";
    CHECK(fate() == "MayBeAnotherClusters");
    CHECK(group_state().cannot_grow == "it belongs to the cluster theirs");
    group().cluster = "ours";
    CHECK(fate() == "removed");
  }
  SUBCASE("a group with a node here has the same tag") {
    group().cluster = "ours";
    nodes.push_back(a_node("b"));
    cloud.groups.push_back({.id = "more", .target = 1, .instances = {{"b", "test://b"}}, .cluster = "ours"});
    CHECK(fate() == "removed");
  }
  SUBCASE("and such a group does not grow without end") {
    CHECK_FALSE(group_state().cannot_grow);
    launch("b");
    launch("c");
    CHECK(fate() == "MayBeAnotherClusters");
    CHECK(group_state().cannot_grow);
  }
}

TEST_CASE_FIXTURE(Cleaning, "the provider's word keeps an instance") {
  join(a_node("a"));
  launch("b").registration = Registration::Done;
  CHECK(fate() == "RegisteredElsewhere");
  group().instances.back().registration = Registration::Unknown;
  group().cannot_remove = "the cloud would choose the victim";
  CHECK(fate() == "ProviderCannotRemove");
}

TEST_CASE_FIXTURE(Cleaning, "failed instances are deleted down to the group's minimum, and below it only by force") {
  cloud.cluster = group().cluster = "ours";
  group().min = 1;
  for (const char* name : {"a", "b"}) launch(name).launch_failure = ProviderFault{"Quota"};
  CHECK(commands() == Commands{DeleteInstance{"ci", "a"}});
  order(DeleteInstance{"ci", "a"});
  CHECK(commands().empty());
  policy.force_delete_unregistered = true;
  CHECK(commands() == Commands{DeleteInstance{"ci", "b"}});
}

TEST_CASE_FIXTURE(Cleaning, "a failed instance that has to stay backs its group off once") {
  cloud.cluster = group().cluster = "ours";
  group().min = 1;
  launch("a");
  CHECK(fate() == "NodeGroupMinSizeReached");
  CHECK(group_state().backoff);
  wait(policy.initial_backoff);
  CHECK_FALSE(group_state().backoff);
}

TEST_CASE_FIXTURE(Cleaning, "a target that no instance fills is lowered, where the cloud would end nothing for it") {
  join(a_node("a"));
  group().target = 5;
  group().can_lower_target = true;
  CHECK(commands().empty());
  wait(policy.provision_time + 1s);
  CHECK(commands() == Commands{Resize{"ci", 5, 1}});
  group().min = 2;
  CHECK(commands() == Commands{Resize{"ci", 5, 2}});
  group().can_lower_target = false;
  CHECK(commands().empty());
}

TEST_CASE_FIXTURE(Cleaning, "only an auto-provisioned group is deleted, after an unbroken spell of being empty") {
  CHECK(commands().empty());
  wait(policy.idle_group_time + 1s);
  CHECK(commands().empty());
  group().autoprovisioned = true;
  CHECK(commands() == Commands{DeleteGroup{"ci"}});

  group().target = 1;
  CHECK(commands().empty());
  group().target = 0;
  CHECK(commands().empty());
  wait(policy.idle_group_time + 1s);
  CHECK(commands() == Commands{DeleteGroup{"ci"}});
}

}  // namespace
}  // namespace stepdown
