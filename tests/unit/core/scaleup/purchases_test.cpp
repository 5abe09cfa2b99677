#include "tests/unit/core/scaleup/fixture.hpp"

namespace stepdown {
namespace {

// A group that promises 4 cores, a device and a label, and a build that needs them all.
struct Purchases : ScaleUpFixture {
  Purchases() {
    group("ci", as_promised("template")).describes_taints = true;
    add(objects, build("build"));
  }

  static NodeBuilder as_promised(const Symbol& name) { return a_node(name).has("kvm", "1").label("disk", "ssd"); }
  [[nodiscard]] PodBuilder build(const std::string& name) const {
    return a_build(name).cpu("3").asks("kvm", "1").selects("disk", "ssd").aged(kNow - now);
  }

  // Runs a pass, and raises the targets as it says.
  int buy() {
    int added = 0;
    for (const Growth& each : plan().growths) {
      group_named(each.group).target += each.add;
      added += each.add;
    }
    return added;
  }
  // A minute later, a node that was ordered registers.
  void arrive(NodeBuilder node, const Symbol& id = "ci") {
    now += 1min;
    join(id, node.aged(kNow - now));
    --group_named(id).target;
  }
  void remove_nodes() {
    objects.nodes.clear();
    std::erase_if(objects.pods, [](const PodPtr& pod) { return !pod->node.empty(); });
    group_named("ci").instances.clear();
    group_named("ci").target = 0;
  }
  int buy_for(Duration time) {
    int added = 0;
    for (const Time end = now + time; now < end; now += 1min) added += buy();
    return added;
  }
  bool says(std::string_view words) { return why_unmet().find(words) != std::string::npos; }
};

TEST_CASE_FIXTURE(Purchases, "a new node that may yet keep its promise is waited for, and then given up") {
  REQUIRE(buy() == 1);
  std::string difference;
  SUBCASE("a late device") {
    arrive(as_promised("new").has("kvm", "0"));
    difference = "the pod requires 1 kvm, and the whole node has 0";
  }
  SUBCASE("a late label") {
    arrive(a_node("new").has("kvm", "1"));
    difference = "the node has no label disk, and the pod requires \"ssd\"";
  }
  SUBCASE("a taint from its boot") {
    arrive(as_promised("new").taint("cni:NoSchedule"));
    difference = "the pod does not tolerate the taint cni:NoSchedule";
  }
  SUBCASE("a cordon from its boot") {
    arrive(as_promised("new").cordoned().taint("node.kubernetes.io/unschedulable:NoSchedule"));
    difference = "the node is cordoned";
  }
  CHECK(buy_for(14min) == 0);
  CHECK(why_unmet() == "it waits for the new node new, which may still be starting: " + difference);
  CHECK(pods_on("new") == "build");

  now += 1min;
  CHECK(buy() == 0);
  CHECK(pods_on("new") == "");
  CHECK(says(difference));
  remove_nodes();
  CHECK(buy_for(2h) == 0);
  CHECK(says(difference));
}

TEST_CASE_FIXTURE(Purchases, "a node that is still starting is waited for after a restart too") {
  arrive(as_promised("new").has("kvm", "0").taint("cni:NoSchedule"));
  group_named("ci").target = 1;
  CHECK(buy_for(5min) == 0);
  objects.nodes[0] = as_promised("new").aged(-1min);
  CHECK(plan().unmet.empty());
}

TEST_CASE_FIXTURE(Purchases, "and when our clock is an hour ahead of the API server's") {
  REQUIRE(buy() == 1);
  SUBCASE("we remember the purchase") {}
  SUBCASE("we have only seen the node on its way") {
    memory = {};
    REQUIRE(buy() == 0);
  }
  join("ci", as_promised("new").taint("cni:NoSchedule").aged(1h));
  group_named("ci").target = 1;
  CHECK(says("it waits for the new node new"));
}

TEST_CASE_FIXTURE(Purchases, "a group whose last node never showed its device is grown for it again, at intervals") {
  join("ci", as_promised("broken").has("kvm", "0").aged(1h));
  CHECK(buy() == 0);
  remove_nodes();
  CHECK(buy_for(3h) == 0);
  REQUIRE(buy_for(2min) == 1);

  arrive(as_promised("new").has("kvm", "0"));
  CHECK(buy_for(14min) == 0);
  CHECK(pods_on("new") == "build");
  CHECK(buy_for(10min) == 0);
  remove_nodes();
  CHECK(buy_for(2h) == 0);
  CHECK(buy_for(65min) == 1);
}

TEST_CASE_FIXTURE(Purchases, "an empty group has no more of a device than its nodes showed") {
  group_named("ci").template_node = as_promised("template").has("kvm", "8");
  objects.pods.clear();
  join("ci", as_promised("real").aged(1h));
  CHECK(buy() == 0);
  remove_nodes();
  now += 4h;
  add(objects, build("greedy").asks("kvm", "2"));
  CHECK(buy() == 0);
}

TEST_CASE_FIXTURE(Purchases, "a young node that was tainted after its boot is not waited for") {
  REQUIRE(buy() == 1);
  arrive(as_promised("new"));
  add(objects, build("rival").aged(1min).on("new"));
  objects.nodes[0] = as_promised("new").aged(-1min).taint("spot/rebalance:NoSchedule");
  CHECK(buy() == 1);
}

struct Unhelpful : Purchases {
  Unhelpful() {
    REQUIRE(buy() == 1);
    arrive(as_promised("new").cpu("2"));
    const ScaleUpPlan made = plan();
    REQUIRE(made.differences.size() == 1);
    CHECK(made.growths.empty());
    remove_nodes();
  }
};

TEST_CASE_FIXTURE(Unhelpful, "a node that can never take its pod is not bought again, for it or for others like it") {
  CHECK(why_unmet() == "1 whose new node new did not help: the pod requires 3 cpu, and the whole node has 2");
  add(objects, build("later"));
  CHECK(buy() == 0);
  add(objects, build("small").cpu("1"));
  const ScaleUpPlan made = plan();
  REQUIRE(made.growths.size() == 1);
  CHECK(made.growths[0].add == 1);
  CHECK(made.growths[0].pods() == std::vector{objects.pods.back().get()});
}

TEST_CASE_FIXTURE(Unhelpful, "other pods try the group again after a back-off, which doubles") {
  add(objects, build("later"));
  CHECK(buy_for(5min) == 0);
  CHECK(buy() == 1);
  arrive(as_promised("next").cpu("2"));
  CHECK(buy() == 0);
  remove_nodes();
  add(objects, build("last"));
  CHECK(buy_for(10min) == 0);
  CHECK(buy() == 1);
}

TEST_CASE_FIXTURE(Unhelpful, "the pod gets a node after all") {
  SUBCASE("from another group") { group("other", as_promised("x")); }
  SUBCASE("when the provider describes another machine") {
    group_named("ci").template_node = as_promised("x").cpu("8");
  }
  SUBCASE("when the failure is forgotten") { now += cluster_policy.backoff_reset + 1s; }
  SUBCASE("when a newer node shows that the first was an exception") {
    ++group_named("ci").target;
    arrive(as_promised("good"));
    add(objects, build("tenant").on("good"));
  }
  CHECK(buy() == 1);
}

TEST_CASE_FIXTURE(Purchases, "a daemon that no DaemonSet declares is learned") {
  REQUIRE(buy() == 1);
  arrive(as_promised("new"));
  add(objects, a_pod("agent").owner("Node", "new").cpu("2").on("new"));
  CHECK(buy_for(2min) == 0);
  remove_nodes();
  add(objects, build("later"));
  CHECK(buy_for(1h) == 0);
}

TEST_CASE_FIXTURE(Purchases, "a pod whose node is taken by others gets another, but not without end") {
  const auto lose_node_to = [&](const char* name, bool newer) {
    arrive(as_promised(name));
    add(objects, build(name).aged(newer ? kNow - now : 1h).on(name));
  };
  REQUIRE(buy() == 1);
  for (const char* name : {"a", "b", "c"}) {
    lose_node_to(name, false);
    CHECK(buy() == 1);
  }
  lose_node_to("d", true);
  CHECK(buy() == 1);
  lose_node_to("e", true);
  CHECK(buy_for(4min) == 0);
  CHECK(says("filled by newer pods"));
  CHECK(buy_for(2min) == 1);
}

TEST_CASE_FIXTURE(Purchases, "a pod that the scheduler goes on refusing gets a reason, and one node") {
  join("ci", as_promised("roomy"));
  CHECK(plan().unmet.empty());
  now += 10s;
  CHECK(says("the scheduler refuses it though the node roomy has room"));
  CHECK(buy_for(10min) == 1);
  arrive(as_promised("new"));
  CHECK(buy_for(1h) == 0);
  CHECK(says("the scheduler refuses it"));
}

TEST_CASE_FIXTURE(Purchases, "without verifying, a pod still buys only once") {
  policy.verify_pods = false;
  REQUIRE(buy() == 1);
  arrive(as_promised("new"));
  CHECK(buy_for(10min) == 0);
}

TEST_CASE_FIXTURE(Purchases, "a preemptor stops waiting for a victim that is a minute past its deadline") {
  join("ci", as_promised("a"));
  objects.pods = {build("victim").on("a").with([](Pod& pod) { pod.deletion_deadline = kNow + 10min; }),
                  build("preemptor").priority(1).with([](Pod& pod) { pod.nominated_node = "a"; })};
  CHECK(buy_for(11min) == 0);
  now += 1s;
  CHECK(buy() == 1);
}

TEST_CASE_FIXTURE(Purchases, "a group in several zones grows for a volume in any, and is held to it") {
  group_named("ci").template_node = as_promised("template").label(kZone, "a").label("disks/zone", "a");
  objects.pods = {build("build").claim("cache")};
  add(objects, Claim{.ns = "default", .name = "cache", .volume = "pv", .state = Claim::State::Bound});
  add(objects, Volume{.name = "pv", .affinity = NodeAffinity{{Selector::parse("disks/zone=b")}}});
  CHECK(buy() == 0);
  group_named("ci").zones = {"a", "b"};
  CHECK(buy_for(3min) == 1);
  arrive(as_promised("new").label(kZone, "a").label("disks/zone", "a"));
  CHECK(buy_for(1h) == 0);
  CHECK(says("did not help: the volume pv of the claim cache requires"));
}

TEST_CASE_FIXTURE(Purchases, "a pod whose volume has no room gets a node, which may publish its storage late") {
  join("ci", as_promised("a"));
  objects.pods = {build("build").claim("work")};
  add(objects, Claim{.ns = "default", .name = "work", .shape = {.storage_class = "local", .size = "50Gi"_q}});
  add(objects, StorageClass{.name = "local", .driver = "lvm", .binds_late = true});
  add(objects, CsiDriver{"lvm", true});
  REQUIRE(buy() == 1);
  arrive(as_promised("new"));
  CHECK(buy_for(5min) == 0);
  CHECK(says("may still be starting"));
  add(objects, StorageCapacity{"local", Selector::parse("kubernetes.io/hostname=new"), "20Gi"_q});
  CHECK(buy() == 0);
  CHECK(says("did not help: the claim work requires 50Gi"));
}

TEST_CASE_FIXTURE(Purchases, "new pods go back to the preferred group when its back-off is over") {
  group("spot", as_promised("x"));
  policy.expanders = {Expander::Priority};
  policy.priorities = {{1, [](std::string_view id) { return id == "spot"; }}};
  cluster_memory.back_off("spot", {"stockout"}, cluster_policy, now);
  CHECK(plan().growths.at(0).instead_of == std::vector<Symbol>{"spot"});
  now += cluster_policy.initial_backoff;
  CHECK(growth() == "ci+1");
  CHECK(plan().growths.at(0).instead_of == std::vector<Symbol>{"spot"});
  objects.pods = {build("later")};
  CHECK(growth() == "spot+1");

  cluster_memory.back_off("ci", {"stockout"}, cluster_policy, now);
  CHECK(plan().growths.at(0).instead_of.empty());
}

TEST_CASE_FIXTURE(Purchases, "a group that the provider would not grow is not tried") {
  group_named("ci").cannot_grow = "it is rolling out";
  CHECK(why_unmet() == "1 unable to grow because it is rolling out");
}

TEST_CASE_FIXTURE(Purchases, "a virtual node counts against no limit") {
  add(objects, a_node("virtual").cpu("10000").label("type", "virtual-kubelet"));
  cluster_policy.limits.max[kCpu] = "4"_q;
  policy.max_nodes_total = 1;
  CHECK(buy() == 1);
}

}  // namespace
}  // namespace stepdown
