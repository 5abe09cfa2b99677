// Pending pods that no node can help, and gangs, over whole passes.

#include "tests/unit/core/loop/departures.hpp"

namespace stepdown {
namespace {

// Its scheduler has said nothing of it.
PodBuilder left_to(const Symbol& scheduler, const std::string& name) {
  return a_build(name).cpu("3").with([&](PodSpec& spec) { spec.scheduler = scheduler; }).with([](Pod& pod) {
    pod.scheduling = Scheduling::Untried;
  });
}

PodBuilder gang_member(const std::string& name) {
  return left_to("volcano", name).with([](PodTraits& traits) { traits.gang = "training"; });
}

TEST_CASE_FIXTURE(CiPool, "a pod that can never join its peer stops no retiring") {
  nodes({"a", "b", "c", "full"});
  put(a_pod("db").label("app", "db").cpu("3500m").on("full"));
  for (const std::string node : {"a", "b", "c"}) put(a_build("on-" + node).cpu("500m").on(node));
  put(a_build("stuck").cpu("1").near("app=db"));
  CHECK(pass() == "");
  CHECK(std::ranges::count_if(plan.nodes, [](const NodeVerdict& each) { return each.as<verdict::Retiring>(); }) == 2);
}

TEST_CASE_FIXTURE(CiPool, "a pod with a misspelt scheduler buys nothing, and keeps a node only while it is young") {
  nodes({"a"});
  for (const char* name : {"one", "two"}) put(left_to("default-schedular", name).aged(0s));
  CHECK(pass() == "");
  CHECK(fate("a") != "unneeded");
  CHECK(pass(policy.cluster.provision_time) == "");
  CHECK(fate("a") == "unneeded");
}

TEST_CASE_FIXTURE(CiPool, "a pod that waits in a full queue neither buys nor keeps a node") {
  nodes({"a"});
  for (const char* name : {"one", "two"})
    put(gang_member(name).aged(1min).with([](Pod& pod) { pod.scheduling = Scheduling::Gated; }));
  CHECK(pass() == "");
  CHECK(fate("a") == "unneeded");
}

TEST_CASE_FIXTURE(CiPool, "a gang gets what it lacks, and keeps what it has until the rest has come") {
  nodes({"a"});
  for (const char* name : {"one", "two", "three"}) put(gang_member(name));
  CHECK(pass() == "ci+2");
  CHECK(pass(2min) == "");
  CHECK(fate("a") != "unneeded");
}

TEST_CASE_FIXTURE(CiPool, "a gang that leaves its room unused is tried again ever more seldom") {
  put(gang_member("one"));
  int purchases = 0;
  while (now < kNow + 12h) {
    if (!pass(1min).empty()) join("ci", a_node(fmt::format("new-{}", ++purchases)));
    if (!plan.removals.empty()) remove(plan.removals.front().node);
  }
  CHECK(purchases >= 2);
  CHECK(purchases <= 6);
}

}  // namespace
}  // namespace stepdown
