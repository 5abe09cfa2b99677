// Closing a node, and letting pods into it.

#include "tests/unit/core/runs/fixture.hpp"

namespace stepdown {
namespace {

Workload log_daemon_set() {
  const PodPtr pod = a_daemon("template", "logs").with([](NodeRules& rules) { rules.tolerations.clear(); });
  return {.kind = "DaemonSet", .ns = "default", .name = "logs", .daemon_pod = pod};
}

TEST_CASE_FIXTURE(Placing, "a node is closed, and only after a wait is the anchor sent there, without a scan") {
  CHECK(play(1s) == "");
  put(run_of("r", "6"));
  CHECK(play(499ms) == "close a");
  CHECK(play(1ms) == "send r-assistant to a");
  bind("r-assistant", "a");
  CHECK(play(1min) == "");
  CHECK(told(RunNotice::Kind::Booked) == "annotation");
  remove("r-assistant");
  CHECK(play(10s) == "open a");
}

TEST_CASE_FIXTURE(Placing, "a build that was being bound as the node closed sends the run elsewhere") {
  join(node("b"));
  put(run_of("r", "6"));
  REQUIRE(play(100ms) == "close a");
  put(a_build("racer").cpu("3").on("a"));
  CHECK(play() == "close b, open a, send r-assistant to b");
}

TEST_CASE_FIXTURE(Placing, "no anchor is let in before the cache shows the taint, nor twice before it shows the lift") {
  put(run_of("r", "6"));
  cache_lags = true;
  CHECK(play(3s) == "close a");
  change_node("a", [](Node& host) { host.closed = true; });
  CHECK(play(1s) == "send r-assistant to a");
  put(run_of("next", "6"));
  CHECK(play() == "buy 1");
}

TEST_CASE_FIXTURE(Placing, "a restart forgets no room that was promised to an anchor on its way") {
  put(run_of("later", "6"));
  play();
  restart();
  put(run_of("urgent", "6").priority(100));
  CHECK(play() == "buy 1");
}

TEST_CASE_FIXTURE(Placing, "a taint that someone has removed is set again") {
  put(an_assistant("r").states("6").on("a"));
  CHECK(play() == "close a");
  change_node("a", [](Node& host) { host.closed = false; });
  CHECK(play(10s) == "close a");
}

TEST_CASE_FIXTURE(Placing, "runs share the fullest node that has room, unless their anchors prefer another") {
  join(node("b").label("disk", "fast"));
  put(a_pod("web").cpu("1").on("a"));
  put(run_of("r1", "3"));
  put(run_of("r2", "3"));
  CHECK(play() == "close a, send r1-assistant to a, send r2-assistant to a");
  put(run_of("r3", "1").with([](AnchorTraits& traits) { traits.preferences = {{1, {Selector::parse("disk=fast")}}}; }));
  CHECK(play() == "close b, send r3-assistant to b");
}

TEST_CASE_FIXTURE(Placing, "an anchor whose node has failed it on its way is sent to another") {
  join(node("b"));
  put(run_of("r", "6"));
  CHECK(play() == "close a, send r-assistant to a");
  change_node("a", [](Node& host) { host.cordoned = true; });
  change_pod("r-assistant", [](Pod& pod) { pod.scheduling = Scheduling::Unschedulable; });
  CHECK(play() == "close b, open a, send r-assistant to b");
}

TEST_CASE_FIXTURE(Placing, "an anchor that the scheduler put elsewhere takes its booking along, and is counted") {
  join(node("b"));
  put(run_of("r", "6"));
  play();
  bind("r-assistant", "b");
  CHECK(play(10s) == "close b, open a");
  CHECK(told(RunNotice::Kind::Missed) == "room was kept for its run on a, but the scheduler chose b");
}

TEST_CASE_FIXTURE(Placing, "a plain pod is let into unbooked room, and buys a node for want of it") {
  put(an_assistant("r").states("5").on("a"));
  play();
  put(a_build("first").cpu("2"));
  CHECK(play() == "let first into a");
  put(a_build("second").cpu("2"));
  CHECK(play(20s) == "buy 1");
}

TEST_CASE_FIXTURE(Placing, "a follower that the webhook missed is let in, with its anchor or later") {
  put(run_of("r", "6"));
  put(a_task("r", "clone").cpu("1"));
  CHECK(play() == "close a, send r-assistant to a, let r-clone into a");
  bind("r-assistant", "a");
  put(a_task("r", "lint").cpu("1").with([](Pod& pod) { pod.let_in_to = kEveryNode; }));
  put(a_task("r", "test").cpu("4"));
  CHECK(play() == "let r-test into a");
}

TEST_CASE_FIXTURE(Placing, "a tied step keeps its gate until the step that leads has a node") {
  put(a_tied_step("w", "database").cpu("1").held());
  put(a_tied_step("w", "test").cpu("4").held());
  CHECK(play() == "close a, send w-database to a");
  bind("w-database", "a");
  CHECK(play() == "let w-test into a");
}

TEST_CASE_FIXTURE(Placing, "an anchor that books nothing is lifted at once, and closes no node") {
  put(a_tied_step("w", "clone").cpu("1").held());
  CHECK(play(0s) == "lift w-clone");
  bind("w-clone", "a");
  CHECK(play(1min) == "");
}

TEST_CASE_FIXTURE(Placing, "a node of a pool that is not ours is never closed") {
  add(objects, node("theirs").label("pool", "theirs"));
  put(an_assistant("r").states("6").selects("pool", "theirs").on("theirs"));
  CHECK(play() == "");
  put(a_task("r", "test").cpu("6").selects("pool", "theirs"));
  CHECK(play() == "");
}

TEST_CASE_FIXTURE(Placing, "a pod whose volume is being made on a node has its room there") {
  put(run_of("r", "6"));
  now += 1s;
  Scheduling last_word = Scheduling::Untried;
  SUBCASE("at its first try") {}
  // The scheduler leaves the condition as it was until it binds the pod.
  SUBCASE("after it had waited for a node") { last_word = Scheduling::Unschedulable; }
  add(objects, StorageClass{.name = "local", .driver = "disks", .binds_late = true});
  add(objects, Claim{.ns = "default", .name = "cache", .shape = {.storage_class = "local"}, .selected_node = "a"});
  put(a_build("binding").cpu("4").claim("cache").with([&](Pod& pod) { pod.scheduling = last_word; }));
  CHECK(play() == "buy 1");
}

TEST_CASE_FIXTURE(Placing, "a node stays open until its DaemonSets have made their pods") {
  add(objects, log_daemon_set());
  put(run_of("r", "6"));
  CHECK(play(2s) == "");
  put(a_daemon("logs-a", "logs").on("a"));
  CHECK(play(2s) == "close a, send r-assistant to a");
}

TEST_CASE_FIXTURE(Placing, "a node opens for a new DaemonSet, and ever more seldom if that makes no pod") {
  put(an_assistant("r").states("6").on("a"));
  play();
  add(objects, log_daemon_set());
  CHECK(play(20s) == "open a, close a");
  CHECK(play(1min) == "open a, close a");
  CHECK(play(5min) == "");
}

TEST_CASE_FIXTURE(Placing, "a daemon's pod is let in, though all the room is booked") {
  put(an_assistant("r").states("8").on("a"));
  play();
  put(a_daemon("logs-a", "logs").cpu("1").with([](NodeRules& rules) { rules.tolerations.clear(); }));
  CHECK(play(100ms) == "let logs-a into a");
}

TEST_CASE_FIXTURE(Placing, "a pause opens the nodes, lifts the gates, and tells the webhook") {
  put(an_assistant("r1").states("6").on("a"));
  put(run_of("r2", "6"));
  CHECK(play() == "buy 1, close a");
  CHECK(offered.holds_runs);
  pause();
  CHECK(play(1min) == "lift r2-assistant, open a");
  CHECK_FALSE(offered.holds_runs);
}

TEST_CASE_FIXTURE(Placing, "a node that refuses the taint takes its run all the same, unless another can be closed") {
  failing["close a"] = CallResult::Refused;
  put(run_of("r", "6"));
  SUBCASE("alone") { CHECK(play() == "close a, send r-assistant to a"); }
  SUBCASE("beside another") {
    join(node("b"));
    CHECK(play() == "close a, close b, send r-assistant to b");
  }
  CHECK(offered.holds_runs);
}

TEST_CASE_FIXTURE(Placing, "a let-in that has failed is made again") {
  failing["send r-assistant to a"] = CallResult::Failed;
  put(run_of("r", "6"));
  CHECK(play(1s) == "close a, send r-assistant to a");
  failing.clear();
  CHECK(play() == "send r-assistant to a");
  CHECK(offered.refusing.empty());
}

TEST_CASE_FIXTURE(Placing, "a refused let-in gives way to a bare lift, and no pod is gated there for three hours") {
  failing["send r-assistant to a"] = CallResult::Refused;
  put(run_of("r", "6"));
  CHECK(play() == "close a, send r-assistant to a, lift r-assistant, open a");
  CHECK(offered.refusing == std::set<Symbol>{"default"});
  play(3h + 1min);
  CHECK(offered.refusing.empty());
}

TEST_CASE_FIXTURE(Placing, "a pod whose gate cannot be lifted is evicted, but only if its engine makes it again") {
  failing = {{"send r-assistant to a", CallResult::Refused}, {"lift r-assistant", CallResult::Refused}};
  SUBCASE("a StatefulSet does") {
    put(run_of("r", "6"));
    CHECK(play().ends_with("lift r-assistant, lift r-assistant, evict r-assistant"));
    CHECK(offered.refusing.contains("default"));
  }
  SUBCASE("a Job may not") {
    put(run_of("r", "6").owner("Job", "r"));
    CHECK(play(1h).find("evict") == std::string::npos);
    failing.clear();
    CHECK(play(20s) == "lift r-assistant");
  }
}

TEST_CASE_FIXTURE(Placing, "a node opens for a pod that has room there and may not be changed") {
  failing["let locked into a"] = CallResult::Refused;
  put(an_assistant("r").states("5").on("a"));
  play();
  put(a_build("locked").in("strict").cpu("2"));
  CHECK(play() == "let locked into a, open a");
  bind("locked", "a");
  CHECK(play() == "close a");
}

}  // namespace
}  // namespace stepdown
