#include "core/model/priority.hpp"
#include "tests/unit/core/scaleup/fixture.hpp"

namespace stepdown {
namespace {

Workload daemon_set(const Symbol& name, PodBuilder pod) {
  return {"DaemonSet", "default", name, 1, pod.owner("DaemonSet", name)};
}

// A group whose provider says 4 cores, and whose one node, which is full, has 8. Eight pods of one core wait.
struct Templates : ScaleUpFixture {
  void start(NodeBuilder node) {
    group("ci");
    join("ci", node.cpu("8"));
    add(objects, a_pod("tenant").cpu("8").on("real"));
    pods(8, a_build("build").cpu("1"));
  }
  void empty_the_group() {
    objects.nodes.clear();
    group_named("ci").instances.clear();
    group_named("ci").target = 0;
  }
};

TEST_CASE_FIXTURE(Templates, "a settled node is a better model than the template node") {
  start(a_node("real"));
  CHECK(growth() == "ci+1");
}

TEST_CASE_FIXTURE(Templates, "the template node is a better model than a new or cordoned node, and that than none") {
  SUBCASE("new") { start(a_node("real").aged(59s)); }
  SUBCASE("cordoned") { start(a_node("real").cordoned().taint("node.kubernetes.io/unschedulable:NoSchedule")); }
  CHECK(growth() == "ci+2");
  group_named("ci").template_node = nullptr;
  CHECK(growth() == "ci+1");
}

TEST_CASE_FIXTURE(Templates, "a group's last node is remembered") {
  start(a_node("real"));
  CHECK(growth() == "ci+1");
  empty_the_group();
  CHECK(growth() == "ci+1");
  SUBCASE("until that is too long ago") {
    policy.template_lifetime = 1h;
    now += 61min;
  }
  SUBCASE("until the provider describes another machine") { group_named("ci").template_node = a_node("x").cpu("5"); }
  SUBCASE("until the group goes") { group_named("ci").id = "other"; }
  CHECK(plan().growths.at(0).add == 2);
  CHECK(memory.templates.empty());
}

TEST_CASE_FIXTURE(ScaleUpFixture, "a new node has only the lasting taints") {
  policy.status_taints = {"maintenance"};
  cluster_policy.startup_taints = {"cni"};
  add(objects, a_build("build"));
  const auto is_dropped = [&](const char* key) {
    cloud.groups.clear();
    group("ci", a_node("x").taint(fmt::format("{}:NoSchedule", key)));
    return growth() == "ci+1";
  };
  for (const char* key :
       {"maintenance", "cni", "ToBeDeletedByClusterAutoscaler", "node.kubernetes.io/memory-pressure",
        "status-taint.cluster-autoscaler.kubernetes.io/x", "startup-taint.cluster-autoscaler.kubernetes.io/x"}) {
    CAPTURE(key);
    CHECK(is_dropped(key));
  }
  CHECK_FALSE(is_dropped("dedicated"));
}

TEST_CASE_FIXTURE(ScaleUpFixture, "a template node runs the DaemonSets that match it, and the cloud's static pods") {
  group("ci", a_node("x").label("os", "linux").taint("ci:NoSchedule"));
  pods(12, a_build("build").cpu("1").tolerates("ci"));
  add(objects, daemon_set("windows", a_daemon("w").cpu("1").selects("os", "windows")));
  add(objects, daemon_set("intolerant", a_pod("i").cpu("1")));
  CHECK(growth() == "ci+3");
  add(objects, daemon_set("logs", a_daemon("l").cpu("1")));
  CHECK(growth() == "ci+4");
  cloud.static_pods.cpu = "100m"_q;
  CHECK(growth() == "ci+6");
}

TEST_CASE_FIXTURE(Templates, "a copy of a node keeps its daemons, and gains the critical or forced ones") {
  start(a_node("real"));
  add(objects, a_daemon("logs-1", "logs").cpu("4").on("real"));
  add(objects, daemon_set("logs", a_daemon("l").cpu("4")));
  add(objects, daemon_set("missing", a_daemon("m").cpu("1")));
  CHECK(growth() == "ci+2");
  add(objects, daemon_set("critical", a_daemon("c").cpu("2").priority(kNodeCriticalPriority)));
  CHECK(growth() == "ci+4");
  policy.force_daemons = true;
  CHECK(growth() == "ci+8");
}

TEST_CASE_FIXTURE(ScaleUpFixture, "a DaemonSet counts with its namespace's defaults") {
  group("ci");
  add(objects, a_build("build").cpu("3500m"));
  Workload agent = daemon_set("agent", a_daemon("a"));
  agent.containers = Shared{PodContainers{.containers = {{"agent"}}}};
  add(objects, agent);
  CHECK(growth() == "ci+1");
  add(objects, LimitRange{"default", "defaults", {.default_request = {{kCpu, "1"_q}}}});
  CHECK(why_unmet() == "1 where the pod requires 3500m cpu, and no more than 3 is free");
}

// A group of real nodes, and what is learned from them.
struct Siblings : ScaleUpFixture {
  Siblings() { group("ci"); }
  Node learned() {
    (void)plan();
    return *memory.templates.at("ci").node_template.node;
  }
};

TEST_CASE_FIXTURE(Siblings, "a template has the labels that the group's nodes share") {
  const auto node = [](const char* name) { return a_node(name).label("pool", "ci").label("lvm/node", name); };
  join("ci", node("one").label("cache", "warm").label("rack", "1").label(kZone, "a"));
  CHECK(learned().labels.get("lvm/node") == "template-node");
  join("ci", node("two").label("rack", "2").label(kZone, "b"));
  const Labels labels = learned().labels;
  CHECK(labels.get("pool") == "ci");
  CHECK(labels.get(kZone) == "a");
  CHECK(labels.get("rack") == "template-node");
  CHECK_FALSE(labels.contains("cache"));
}

TEST_CASE_FIXTURE(Siblings, "one odd node does not size the template") {
  join("ci", a_node("a-small").cpu("2"));
  join("ci", a_node("b-broken-device"));
  join("ci", a_node("c").has("kvm", "1"));
  join("ci", a_node("d-large").cpu("8"));
  CHECK(learned().allocatable.cpu == "4"_q);
  CHECK(learned().allocatable.get("kvm") == "1"_q);
}

TEST_CASE_FIXTURE(Siblings, "an undescribed taint counts only if every node has had it from the start") {
  join("ci", a_node("a").taint("dedicated:NoSchedule"));
  REQUIRE(learned().taints.size() == 1);
  SUBCASE("not where the provider describes taints") { group_named("ci").describes_taints = true; }
  SUBCASE("not if a sibling lacks it") { join("ci", a_node("b")); }
  SUBCASE("not if it came later") {
    objects.nodes[0] = a_node("a").taint("spot/rebalance:NoSchedule");
    SUBCASE("while we watched") {}
    SUBCASE("while we were restarting") { memory.boots.clear(); }
  }
  SUBCASE("not if a pod was there before it") {
    memory = {};
    add(objects, a_pod("intolerant").on("a"));
  }
  SUBCASE("not while the node may be booting") {
    memory = {};
    objects.nodes[0] = a_node("a").taint("cni:NoSchedule").aged(5min);
  }
  CHECK(learned().taints.empty());
}

TEST_CASE_FIXTURE(Templates, "a remembered template follows the DaemonSets") {
  start(a_node("real"));
  add(objects, a_daemon("logs-1", "logs").cpu("4").on("real"));
  add(objects, daemon_set("logs", a_daemon("l").cpu("4")));
  CHECK(growth() == "ci+2");
  empty_the_group();
  objects.workloads.clear();
  CHECK(growth() == "ci+1");
  add(objects, daemon_set("new", a_daemon("n").cpu("6")));
  CHECK(growth() == "ci+4");
}

}  // namespace
}  // namespace stepdown
