#include "tests/unit/core/cluster/fixture.hpp"

namespace stepdown {
namespace {

TEST_CASE_FIXTURE(OneGroup, "a node that takes no pods is starting while it is new, and unready after") {
  policy.startup_taints = {"example.com/booting"};
  policy.startup_taint_prefixes = {"readiness.k8s.io/"};
  policy.startup_time = 30min;
  NodeBuilder node = a_node("a");
  SUBCASE("not Ready") { node.unready(); }
  SUBCASE("with no network") {
    node.with([](Node& each) { each.impaired = true; });
  }
  SUBCASE("with a startup taint from the flag") { node.taint("example.com/booting:NoSchedule"); }
  SUBCASE("with one by the flag's prefix") { node.taint("readiness.k8s.io/cni:NoSchedule"); }
  SUBCASE("with one by prefix") { node.taint("startup-taint.cluster-autoscaler.kubernetes.io/cni:NoSchedule"); }
  SUBCASE("with GPUs that it does not advertise") { node.label("gpu-type", "a100"); }
  join(node.aged(1min));

  CHECK(state().of(*nodes[0]).readiness == Readiness::NotStarted);
  wait(policy.provision_time + 1min);
  CHECK(group_state().upcoming == 1);
  wait(13min);
  CHECK(state().of(*nodes[0]).readiness == Readiness::Unready);
  CHECK(group_state().upcoming == 0);
}

TEST_CASE_FIXTURE(OneGroup, "a young node that has broken down is not on its way") {
  SUBCASE("out of disk") { join(a_node("a").aged(5min).taint("node.kubernetes.io/disk-pressure:NoSchedule")); }
  SUBCASE("its Ready condition says that it failed later") {
    join(a_node("a").aged(5min).unready().with([](Node& node) { node.ready_changed += 2min; }));
  }
  SUBCASE("we saw it ready") {
    join(a_node("a").aged(5s));
    CHECK(group_state().counts.ready == 1);
    nodes[0] = a_node("a").aged(5s).unready();
  }
  CHECK(group_state().counts.unready == 1);
  CHECK(group_state().upcoming == 0);
}

TEST_CASE_FIXTURE(OneGroup, "an instance whose Node was deleted is not on its way") {
  SUBCASE("we saw the Node") { join(a_node("a")); }
  SUBCASE("the provider did") { launch("a").registration = Registration::Done; }
  CHECK(group_state().upcoming == 1 - std::ssize(nodes));
  nodes.clear();
  CHECK(group_state().upcoming == 0);
  CHECK(group_state().upcoming == 0);
}

TEST_CASE_FIXTURE(OneGroup, "a node whose GPUs come through claims is ready") {
  NodeBuilder node = a_node("a").label("gpu-type", "l4");
  SUBCASE("it has a slice") { slices.push_back(std::make_shared<const ResourceSlice>(ResourceSlice{"a"})); }
  SUBCASE("GKE says so") { node.label("cloud.google.com/gke-gpu-dra-driver", "true"); }
  join(node);
  CHECK(state().counts.ready == 1);
}

TEST_CASE_FIXTURE(OneGroup, "nodes that lack only their GPUs stop their own group, and not the cluster") {
  for (const char* name : {"a", "b", "c", "d"}) join(a_node(name).label("gpu-type", "l4"));
  CHECK(state().counts.resource_unready == 4);
  CHECK(state().healthy);
  CHECK_FALSE(group_state().healthy);
}

}  // namespace
}  // namespace stepdown
