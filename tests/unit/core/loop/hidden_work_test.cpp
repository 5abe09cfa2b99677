// Work that no build pod on a node shows, over whole passes.

#include "tests/unit/core/loop/departures.hpp"

namespace stepdown {
namespace {

// But for its hidden work, "a" could be spared: the pods of "b" hold that node, and leave room.
struct ServingPool : CiPool {
  ServingPool() {
    nodes({"a", "b"});
    put(a_pod("web").cpu("2500m").on("b"));
  }

  static PodBuilder manager_of(Engine engine) {
    return a_pod("manager").on("a").with([engine](Work& work) { work.manages = engine; });
  }
  static PodBuilder job_of(Engine engine) {
    return a_build("job").on("b").with([engine](Work& work) {
      work.engine = engine;
      work.role = Role::Build;
    });
  }
  static PodBuilder client_of(const DaemonAddress& daemon) {
    return a_build("job").on("b").with([daemon](Work& work) { work.daemon = daemon; });
  }

  void is_kept_until_the_end_of(const char* pod, std::string_view reason) {
    pass();
    CHECK(fate("a") == "BlockedByPod");
    CHECK(blocker("a") == reason);
    end(pod);
    pass();
    CHECK(fate("a") == "unneeded");
  }
};

TEST_CASE_FIXTURE(ServingPool, "a manager keeps its node while its engine has a job") {
  for (const Engine engine : {Engine::GitLab, Engine::Jenkins, Engine::Woodpecker}) {
    CAPTURE(name_of(engine));
    put(manager_of(engine).in("runners"));
    put(job_of(engine));
    is_kept_until_the_end_of("job", "ServesBuild");
  }
}

TEST_CASE_FIXTURE(ServingPool, "a job that is not its own does not keep a manager") {
  put(manager_of(Engine::GitLab).in("runners"));
  SUBCASE("another engine's") { put(job_of(Engine::Jenkins)); }
  SUBCASE("another manager's") {
    put(job_of(Engine::GitLab));
    put(a_pod("other").on("b").with([](Work& work) { work.manages = Engine::GitLab; }));
  }
  pass();
  CHECK(fate("a") == "unneeded");
}

TEST_CASE_FIXTURE(ServingPool, "a node that must leave evicts a busy manager only if that will see its jobs out") {
  change(a_node("a").annotation(kRetireAnnotation, "true"));
  put(job_of(Engine::GitLab));
  put(manager_of(Engine::GitLab));
  pass();
  CHECK(leaving() == "a requested underway");
  CHECK(removed() == "");
  put(manager_of(Engine::GitLab).with([](PodTraits& traits) { traits.grace_period = 1h; }));
  pass();
  CHECK(removed() == "a");
}

TEST_CASE_FIXTURE(ServingPool, "a build daemon keeps its node while a build names it") {
  SUBCASE("BuildKit, by its Service") {
    put(a_pod("buildkitd-0").in("tools").on("a"));
    put(client_of({"tools", "builder"}));
  }
  SUBCASE("Dagger's DaemonSet, by its pod") {
    put(a_daemon("dagger-engine-x7").on("a"));
    put(client_of({{}, "dagger-engine-x7", true}));
  }
  is_kept_until_the_end_of("job", "ServesBuild");
}

TEST_CASE_FIXTURE(ServingPool, "a build that names another daemon keeps none") {
  put(a_pod("buildkitd-0").on("a"));
  SUBCASE("in another namespace") { put(client_of({"tools", "buildkitd"})); }
  SUBCASE("another pod") { put(client_of({{}, "buildkitd-1", true})); }
  pass();
  CHECK(fate("a") == "unneeded");
}

TEST_CASE_FIXTURE(ServingPool, "a workspace on a node's own disk keeps it while the run has a pod anywhere") {
  SUBCASE("the run owns the claim") {
    workspace("work", "a", "run");
    SUBCASE("Argo") { put(an_argo_step("run", "wait").on("b")); }
    SUBCASE("Tekton") {
      put(a_build("run-wait").label("tekton.dev/pipelineRun", "run").label("tekton.dev/task", "wait").on("b"));
    }
  }
  SUBCASE("an earlier step has mounted it") {
    workspace("work", "a");
    const auto step = [](const std::string& name) { return a_build(name).label("woodpecker-ci.org/task-uuid", "run"); };
    put(step("run-clone").claim("work").on("a"));
    pass();
    end("run-clone");
    put(step("run-wait").on("b"));
  }
  is_kept_until_the_end_of("run-wait", "WorkspaceOnNode");
}

TEST_CASE_FIXTURE(ServingPool, "a workflow that waits for an approval keeps its workspace with no pod at all") {
  workspace("work", "a", "run");
  const auto report = [&](bool ended) {
    objects.workflows = {std::make_shared<const Workflow>(Workflow{"default", "run", ended})};
    pass();
  };
  report(false);
  CHECK(blocker("a") == "WorkspaceOnNode");
  report(true);
  CHECK(fate("a") == "unneeded");
}

TEST_CASE_FIXTURE(ServingPool, "a removal is called off when a build begins to use the node's daemon") {
  put(a_daemon("dagger-engine-x7").on("a"));
  policy.down.unneeded_time = 0s;
  pass();
  REQUIRE(removed() == "a");
  const RemovalOrder order = plan.removals.front();
  commit(plan, memory);
  pass();
  CHECK_FALSE(plan.objection_to(order));
  put(client_of({{}, "dagger-engine-x7", true}));
  pass();
  CHECK(plan.objection_to(order));
}

TEST_CASE_FIXTURE(ServingPool, "a node that must leave waits for such a run too") {
  change(a_node("a").annotation(kRetireAnnotation, "true"));
  workspace("work", "a", "run");
  put(an_argo_step("run", "wait").on("b"));
  pass();
  CHECK(removed() == "");
  end("run-wait");
  pass();
  CHECK(removed() == "a");
}

TEST_CASE_FIXTURE(ServingPool, "a runner that is marked safe to evict keeps its node while it has a job") {
  put(a_runner("runner")
          .on("a")
          .with([](PodTraits& traits) { traits.safe_to_evict = SafeToEvict::Yes; })
          .with([](Work& work) { work = {.engine = Engine::Arc, .role = Role::Runner}; })
          .with([](Pod& pod) { pod.ties.runner = "runner"; }));
  const auto report = [&](bool has_job) {
    objects.runners = {std::make_shared<const Runner>(
        Runner{.ns = "default", .name = "runner", .uid = "uid-runner", .has_job = has_job})};
    pass();
  };
  report(true);
  CHECK(blocker("a") == "RunningBuild");
  report(false);
  CHECK(fate("a") == "unneeded");
}

TEST_CASE_FIXTURE(ServingPool, "a sidecar that outlives its build holds nothing") {
  put(a_build("job").cpu("3").ownerless().on("a").with([](Pod& pod) { pod.work_ended = kNow - 30min; }));
  pass();
  CHECK(fate("a") == "unneeded");
}

}  // namespace
}  // namespace stepdown
