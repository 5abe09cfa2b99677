// Nodes that look ready and do not work, over whole passes.

#include "tests/unit/core/loop/departures.hpp"

namespace stepdown {
namespace {

PodBuilder build_of_job(const Symbol& job, const std::string& name, const Symbol& node, Duration age) {
  return a_build(name).cpu("1").on(node).aged(age).with([job](Work& work) { work.job = job; });
}

PodBuilder without_its_image(PodBuilder pod) {
  return pod.with([](Pod& each) {
    each.phase = Phase::Pending;
    each.never_started = true;
  });
}

PodBuilder without_a_sandbox(PodBuilder pod) {
  return without_its_image(std::move(pod)).with([](Pod& each) { each.lacks_sandbox = true; });
}

// The node "good" has started a build a minute ago.
struct AilingPool : CiPool {
  AilingPool() {
    nodes({"bad", "good"});
    put(build_of_job("unit", "fine", "good", 1min));
  }

  void stall(const std::string& node, Duration age = 15min) {
    for (const char* job : {"lint", "docs"}) put(without_a_sandbox(build_of_job(job, node + "-" + job, node, age)));
  }
  // What the last pass does to the node's sick taint.
  [[nodiscard]] std::string_view sick_taint(const Symbol& node) const {
    for (const Retaint& retaint : plan.retaints) {
      const auto found = std::ranges::find(retaint.changes, kSickTaint, &TaintChange::key);
      if (retaint.node == node && found != retaint.changes.end()) return found->since ? "set" : "lifted";
    }
    return "unchanged";
  }
  // A new node that has deadlocked, and the pass a quarter of an hour later.
  void join_deadlocked(const Symbol& name) {
    join("ci", having(a_node(name).aged(kNow - now - 1s), "KernelDeadlock", now));
    pass(15min);
  }
};

TEST_CASE_FIXTURE(AilingPool, "a node that starts no pods is barred and leaves, and the working one stays") {
  SUBCASE("two kinds of pod get no sandbox") { stall("bad"); }
  SUBCASE("one gets none, and its like has started elsewhere") {
    put(without_a_sandbox(build_of_job("unit", "one", "bad", 15min)));
  }
  SUBCASE("two get no image, and their like has started elsewhere") {
    for (const char* name : {"one", "two"}) put(without_its_image(build_of_job("unit", name, "bad", 15min)));
  }
  pass();
  CHECK(leaving() == "bad sick underway");
  CHECK(sick_taint("bad") == "set");
  CHECK(fate("good") == "NoPlaceToMovePods");
}

TEST_CASE_FIXTURE(AilingPool, "a pod's own fault, or a short one, condemns no node") {
  SUBCASE("the pods are young") { stall("bad", 5min); }
  SUBCASE("the node has started a later pod") {
    stall("bad");
    put(build_of_job("unit", "later", "bad", 12min));
  }
  SUBCASE("one build names a wrong image") { put(without_its_image(build_of_job("unit", "one", "bad", 15min))); }
  SUBCASE("a job's secret is missing") {
    for (const char* name : {"one", "two"}) put(without_a_sandbox(build_of_job("deploy", name, "bad", 15min)));
  }
  SUBCASE("one replica's volume is attached elsewhere") {
    put(without_a_sandbox(a_pod("db-0").owner("StatefulSet", "db").claim("data").on("bad").aged(15min)));
    put(a_pod("db-1").owner("StatefulSet", "db").on("good").aged(1min));
  }
  pass();
  CHECK(leaving() == "");
}

TEST_CASE_FIXTURE(AilingPool, "a node is found sick though its engine gives up each build after three minutes") {
  for (int minute = 0; minute < 12; ++minute) {
    if (minute < 10) CHECK(leaving() == "");
    if (minute % 3 == 0) {
      end(fmt::format("job-{}", minute - 3).c_str());
      put(without_a_sandbox(build_of_job("unit", fmt::format("job-{}", minute), "bad", kNow - now)));
    }
    put(build_of_job("unit", "fine", "good", kNow - now));
    pass(1min);
  }
  CHECK(leaving() == "bad sick underway");
}

TEST_CASE_FIXTURE(AilingPool, "a lasting condition makes a node sick, and it is well once that has passed") {
  for (const char* condition : {"DiskPressure", "MemoryPressure", "KernelDeadlock", "ContainerRuntimeReady"}) {
    CAPTURE(condition);
    change(having(a_node("bad"), condition, now));
    pass(9min);
    CHECK(leaving() == "");
    pass(2min);
    CHECK(leaving() == "bad sick underway");
    change(having(a_node("bad"), "SomethingOfOurOwn"));
    pass();
    CHECK(leaving() == "");
  }
}

TEST_CASE_FIXTURE(AilingPool, "a fault that the nodes share condemns none") {
  nodes({"third"});
  SUBCASE("the registry is down") {
    end("fine");
    put(build_of_job("unit", "before", "good", 20min));
    for (const std::string node : {"bad", "good", "third"}) {
      for (const char* name : {"-1", "-2"}) put(without_its_image(build_of_job("unit", node + name, node, 15min)));
    }
  }
  SUBCASE("most nodes start no pods") {
    stall("bad");
    stall("third");
  }
  SUBCASE("most nodes have the condition") {
    for (const char* node : {"bad", "third"}) change(having(a_node(node), "FrequentKubeletRestart"));
  }
  pass();
  CHECK(leaving() == "");
}

TEST_CASE_FIXTURE(AilingPool, "a node that started no pods is well only once it has started one") {
  stall("bad");
  pass();
  change(a_node("bad").taint(fmt::format("{}={}:NoSchedule", kSickTaint, unix_seconds(now))));
  end("bad-lint");
  end("bad-docs");
  SUBCASE("in the same controller") {}
  SUBCASE("after a restart") { memory = {}; }
  SUBCASE("though a pod has failed there") {
    put(build_of_job("lint", "late", "bad", 2min).with([](Pod& pod) {
      pod.phase = Phase::Finished;
      pod.failure = Failure::Error;
    }));
  }
  pass();
  CHECK(leaving() == "bad sick underway");
  CHECK(sick_taint("bad") == "unchanged");

  put(build_of_job("lint", "at-last", "bad", 0s));
  pass();
  CHECK(leaving() == "");
  CHECK(sick_taint("bad") == "lifted");
}

TEST_CASE_FIXTURE(AilingPool, "a node that starts its oldest pod first has its time again for the others") {
  put(without_a_sandbox(build_of_job("unit", "oldest", "bad", 16min)));
  stall("bad");
  pass();
  REQUIRE(leaving() == "bad sick underway");

  put(build_of_job("unit", "oldest", "bad", 16min));
  for (const char* job : {"lint", "docs"})
    put(without_its_image(build_of_job(job, fmt::format("bad-{}", job), "bad", 15min)));
  pass();
  CHECK(leaving() == "");
  for (const char* job : {"lint", "docs"}) put(build_of_job(job, job, "good", kNow - now - 1s));
  pass(9min);
  CHECK(leaving() == "");
  pass(2min);
  CHECK(leaving() == "bad sick underway");
}

TEST_CASE_FIXTURE(AilingPool, "sick nodes leave a few at a time, and before old ones, but all are barred at once") {
  nodes({"aged", "worse"});
  change(a_node("aged").aged(100h));
  policy.replace = {.max_node_age = 50h, .limit = ReplacementLimit::parse("1")};
  for (const char* node : {"bad", "worse"}) change(having(a_node(node), "ReadonlyFilesystem"));
  pass();
  CHECK(leaving() == "aged expired queued, bad sick underway, worse sick queued");
  CHECK(removed() == "bad");
  CHECK(sick_taint("worse") == "set");
}

TEST_CASE_FIXTURE(AilingPool, "when every new node is sick, only two generations are condemned") {
  for (const std::string name : {"first", "second"}) {
    join_deadlocked(name);
    CHECK(leaving() == name + " sick underway");
    remove(name);
  }
  join_deadlocked("third");
  CHECK(leaving() == "");
  pass(policy.cluster.backoff_reset);
  CHECK(leaving() == "third sick underway");
}

TEST_CASE_FIXTURE(AilingPool, "bad nodes with good ones between them are no generations") {
  for (const std::string name : {"first", "second", "third"}) {
    join("ci", a_node(name + "-peer").aged(kNow - now - 1s));
    put(build_of_job("unit", name, name + "-peer", kNow - now - 1s));
    pass(15min);
    join_deadlocked(name);
    CHECK(leaving() == name + " sick underway");
    remove(name);
  }
}

TEST_CASE_FIXTURE(AilingPool, "a sick node fills no minimum") {
  end("fine");
  change(having(a_node("bad"), "KernelDeadlock"));
  SUBCASE("of its group") { ci().min = 1; }
  SUBCASE("of the cluster") { policy.down.min_nodes = 1; }
  CHECK(pass() == "");
  CHECK(removed() == "bad");
  CHECK(fate("good") == "NodeGroupMinSizeReached");
}

TEST_CASE_FIXTURE(AilingPool, "a group at its minimum gets a new node before the sick one goes") {
  ci().min = 2;
  change(having(a_node("bad"), "KernelDeadlock"));
  CHECK(pass() == "ci+1");
  CHECK(removed() == "");
  nodes({"new"});
  CHECK(pass() == "");
  CHECK(removed() == "bad");
}

TEST_CASE_FIXTURE(AilingPool, "a sick node is no room for a build, and does not count toward --max-nodes-total") {
  policy.up.max_nodes_total = 2;
  change(having(a_node("bad"), "KernelDeadlock"));
  put(a_build("waiting").cpu("3500m"));
  CHECK(pass() == "ci+1");
}

TEST_CASE_FIXTURE(AilingPool, "a sick node in a full group goes even if its replica has no room until it has") {
  ci().max = 2;
  change(having(a_node("bad"), "KernelDeadlock"));
  put(a_pod("web").cpu("3500m").on("bad"));
  pass();
  CHECK(removed() == "bad");
}

TEST_CASE_FIXTURE(AilingPool, "a running build sees out its sick node") {
  change(having(a_node("bad"), "MemoryPressure"));
  put(a_build("long").on("bad"));
  pass();
  CHECK(sick_taint("bad") == "set");
  CHECK(removed() == "");
  CHECK(plan.evictions.empty());
  end("long");
  pass();
  CHECK(removed() == "bad");
}

TEST_CASE_FIXTURE(AilingPool, "a sick node stays open to a run that can go on nowhere else") {
  change(having(a_node("bad"), "MemoryPressure"));
  SUBCASE("its assistant is there") { put(an_assistant("run").on("bad")); }
  SUBCASE("its workspace is there") {
    workspace("work", "bad", "etl");
    put(an_argo_step("etl", "load").claim("work"));
  }
  pass();
  CHECK(leaving() == "bad sick underway");
  CHECK(sick_taint("bad") == "unchanged");
  CHECK(removed() == "");
}

TEST_CASE_FIXTURE(AilingPool,
                  "a build that a sick node has not started in 20 minutes is evicted, if it is made again") {
  put(build_of_job("unit", "running", "bad", 1h));
  stall("bad");
  put(without_a_sandbox(build_of_job("unit", "bare", "bad", 15min).ownerless()));
  pass();
  CHECK(plan.evictions.empty());
  pass(5min);
  REQUIRE(plan.evictions.size() == 2);
  CHECK(plan.evictions[0].pod->name == "bad-docs");
  CHECK(plan.evictions[1].pod->name == "bad-lint");
  CHECK(removed() == "");

  policy.down.enabled = false;
  pass();
  CHECK(plan.evictions.empty());
}

TEST_CASE_FIXTURE(AilingPool, "so is an assistant, since its run has not begun") {
  change(having(a_node("bad"), "KernelDeadlock"));
  put(without_a_sandbox(an_assistant("run").on("bad").aged(25min)));
  pass();
  CHECK(plan.evictions.size() == 1);
}

TEST_CASE_FIXTURE(CiPool, "only our own unready nodes halt scaling") {
  nodes({"a"});
  put(a_build("busy").cpu("3").on("a"));
  put(a_build("waiting").cpu("3"));
  for (const char* name : {"lab-1", "lab-2", "lab-3", "lab-4"}) add(objects, a_node(name).unready());
  CHECK(pass() == "ci+1");
  CHECK_FALSE(plan.halt.has_value());
  for (const char* name : {"b", "c", "d", "e"}) join("ci", a_node(name).unready());
  pass();
  CHECK(name_of(plan.halt.value()) == "ClusterUnhealthy");
}

}  // namespace
}  // namespace stepdown
