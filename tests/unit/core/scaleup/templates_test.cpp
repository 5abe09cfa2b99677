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

}  // namespace
}  // namespace stepdown
