// Nodes whose machines are about to stop, over whole passes.

#include "tests/unit/core/loop/departures.hpp"

namespace stepdown {
namespace {

constexpr std::string_view kSpotNotice = "aws-node-termination-handler/spot-itn=1:NoSchedule";
constexpr std::string_view kRebalanceNotice = "aws-node-termination-handler/rebalance-recommendation=1:NoSchedule";

TEST_CASE_FIXTURE(CiPool, "a notice buys one node at once, and the build runs on") {
  ci().template_node = nullptr;  // so the new node is modelled on the one that bears the notice
  SUBCASE("AWS") { join("ci", a_node("a").taint(kSpotNotice).cordoned()); }
  SUBCASE("GKE") { join("ci", a_node("a").taint("cloud.google.com/impending-node-termination=1:NoSchedule")); }
  SUBCASE("AKS") { join("ci", having(a_node("a"), "PreemptScheduled", now)); }
  put(a_build("job").cpu("3").on("a"));
  CHECK(pass() == "ci+1");
  CHECK(leaving() == "a interrupted underway");
  CHECK(pass() == "");
  nodes({"b"});
  CHECK(pass() == "");
  CHECK(removed() == "");
  CHECK(plan.evictions.empty());
}

TEST_CASE_FIXTURE(CiPool, "room is bought for an interrupted node's replicas as well as for its builds") {
  join("ci", a_node("a").taint(kSpotNotice));
  nodes({"b"});
  put(a_build("job").cpu("2").on("a"));
  put(a_build("other").cpu("2").on("b"));
  CHECK(pass() == "");
  put(a_pod("web").cpu("2").on("a"));
  CHECK(pass() == "ci+1");
}

TEST_CASE_FIXTURE(CiPool, "empty nodes with a notice all go at once, in any hours") {
  policy.replace = {.limit = ReplacementLimit::parse("1"), .not_during = {Schedule::parse("Mon-Sun 00:00-24:00 UTC")}};
  for (const char* name : {"a", "b", "c"}) join("ci", a_node(name).taint(kRebalanceNotice).cordoned());
  CHECK(pass() == "");
  CHECK(removed() == "a b c");
}

TEST_CASE_FIXTURE(CiPool, "a notice on a node that is not ours buys nothing") {
  add(objects, a_node("theirs").taint(kSpotNotice));
  put(a_build("job").cpu("3").on("theirs"));
  CHECK(pass() == "");
  CHECK(leaving() == "");
}

TEST_CASE_FIXTURE(CiPool, "a mere warning buys nothing ahead, since each new node might get it too") {
  join("ci", a_node("a").taint(kRebalanceNotice));
  put(a_build("job").cpu("3").on("a"));
  CHECK(pass() == "");
  CHECK(leaving() == "a interrupted underway");
  put(a_build("next").cpu("1"));
  CHECK(pass() == "ci+1");
}

}  // namespace
}  // namespace stepdown
