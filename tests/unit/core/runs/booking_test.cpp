// What a run books, and what is learned from it.

#include "core/runs/bookings.hpp"
#include "tests/unit/support/passes.hpp"
#include "tests/unit/support/print.hpp"
#include "tests/unit/support/runs.hpp"

namespace stepdown {
namespace {

const Symbol kGpu = "nvidia.com/gpu";

Requirements requesting(std::string_view amount, const Symbol& resource = kCpu) {
  return {{{resource, Quantity::parse(amount).value()}}};
}

tekton::PipelineTask task_of(const Symbol& name, std::vector<Requirements> steps) {
  tekton::TaskSpec spec;
  for (Requirements& step : steps) spec.steps.push_back({std::to_string(spec.steps.size()), std::move(step)});
  return {name, Shared{std::move(spec)}};
}

tekton::PipelineTask task_of(const Symbol& name, std::string_view cpu) {
  return task_of(name, std::vector{requesting(cpu)});
}

std::vector<tekton::PipelineTask> in_a_row(std::vector<tekton::PipelineTask> tasks) {
  for (std::size_t at = 1; at < tasks.size(); ++at) {
    tasks[at].after = {at - 1};
    tasks[at].stage = at;
  }
  return tasks;
}

// A group of 16-core nodes, which has the node "a".
struct Books : Passes {
  Books() {
    policy.book_runs = true;
    group("ci", 10, node("template"));
    join("ci", node("a"));
  }

  static NodeBuilder node(const Symbol& name) { return a_node(name).cpu("16").memory("64Gi"); }

  // Gives the PipelineRun "run" these tasks, and what else `run` has.
  void declare(std::vector<tekton::PipelineTask> tasks, tekton::PipelineRun run = {}) {
    run.ns = "default";
    run.name = "run";
    run.spec = Shared{tekton::PipelineSpec{std::move(tasks)}};
    objects.pipeline_runs.clear();
    add(objects, std::move(run));
  }

  template <class... Pods>
  void see(const Pods&... pods) {
    objects.pods = {pods...};
    pass();
  }
  // A whole run of these pods, and the passes that it takes to be sure that it has ended.
  template <class... Pods>
  void see_to_its_end(PodBuilder anchor, Pods... followers) {
    see(anchor.aged(kNow - now).on("a"), followers.on("a")...);
    for (int passes = 0; passes < 3; ++passes) see();
  }

  // For a new anchor, which joins the pods that are there.
  Booking booking_for(PodBuilder anchor) {
    put(anchor.held().aged(kNow - now));
    pass();
    return plan.runs.bookings.at(objects.pods.back().get());
  }
  std::string booked(const PodBuilder& anchor = an_assistant("run")) {
    const Booking booking = booking_for(anchor);
    return fmt::format("{} by {}", format_amount(kCpu, booking.amount.cpu), name_of(booking.basis));
  }
  // The cores that are booked and not in use.
  [[nodiscard]] Quantity kept() const {
    Quantity sum;
    for (const PodPtr& pod : plan.runs.hypothetical)
      sum += pod->traits->booked_room ? pod->spec->request.cpu : Quantity{};
    return sum;
  }
};

TEST_CASE_FIXTURE(Books, "the surest source of demand wins") {
  CHECK(booked() == "4 by default");
  see_to_its_end(an_assistant("earlier"), a_task("earlier", "test").cpu("6"));
  CHECK(booked() == "6 by profile");
  declare({task_of("test", "2")});
  CHECK(booked() == "2 by spec");
  declare({task_of("test", "2")}, {.stated = {"3"_q}});
  CHECK(booked() == "3 by annotation");
  CHECK(booked(an_assistant("run").states("1")) == "1 by annotation");
}

TEST_CASE_FIXTURE(Books, "among very many runs, one that changes is booked anew at once and the others in turn") {
  constexpr int kRuns = 6000;
  for (int run = 0; run < kRuns; ++run) add(objects, PodPtr{an_assistant(fmt::format("run-{}", run)).on("a")});
  pass();
  REQUIRE(kept() == "4"_q * kRuns);

  pass();
  const std::string last = fmt::format("run-{}", kRuns - 1);
  add(objects, PodPtr{a_task(last, "test").cpu("6").on("a")});
  pass();
  CHECK(memory.runs.runs.at(objects.pods[kRuns - 1]->uid).booking->amount.cpu == "6"_q);
  pass();
  pass();
  CHECK(kept() == "6"_q * (kRuns - 1));
}

TEST_CASE_FIXTURE(Books, "a guess is a share of a node of an ordinary size, with the anchor's own request") {
  group("huge", 10, a_node("template").cpu("96").memory("384Gi"));
  CHECK(booked(an_assistant("run").cpu("100m")) == "3900m by default");
  CHECK(booked(a_runner("runner").cpu("1")) == "7 by default");
}

TEST_CASE_FIXTURE(Books, "followers that can wait book less than their peak, and those that are refused all of it") {
  see_to_its_end(an_assistant("old"), a_task("old", "unit").cpu("4"), a_task("old", "lint").cpu("4"));
  CHECK(booked() == "6 by profile");
  see_to_its_end(a_runner("old"), a_job_of("old").cpu("4"), a_build("step").label("runner-pod", "old").cpu("4"));
  CHECK(booked(a_runner("runner")) == "8 by profile");
}

TEST_CASE_FIXTURE(Books, "a pipeline's first run does not vouch for the tasks that it has not reached") {
  see(an_assistant("first").on("a"), a_task("first", "clone").cpu("1").on("a"));
  CHECK(booked() == "4 by default");
}

TEST_CASE_FIXTURE(Books, "a run books no more than a node that it may use can give") {
  group("gpu", 10, a_node("template").cpu("64").taint("gpu:NoSchedule"));
  declare({task_of("x", "10"), task_of("y", "10"), task_of("z", "10")});
  CHECK(booked() == "14400m by spec");
  CHECK(booked(an_assistant("run").tolerates("gpu")) == "22500m by spec");
  CHECK(booking_for(an_assistant("run").selects("pool", "other")).amount.cpu == "0"_q);
}

TEST_CASE_FIXTURE(Books, "a booking steps down as its tasks end, and then its node may open") {
  declare(in_a_row({task_of("clone", "1"), task_of("compile", "8"), task_of("push", "2")}));
  const PodPtr assistant = an_assistant("run").on("a");
  see(assistant, a_task("run", "clone").cpu("1").on("a"));
  CHECK(kept() == "7"_q);
  see(assistant, a_task("run", "compile").cpu("8").on("a"));
  CHECK(kept() == "0"_q);
  CHECK(plan.runs.closed_nodes.contains("a"));
  see(assistant);
  CHECK(kept() == "2"_q);
  see(assistant, a_task("run", "push").cpu("2").on("a"));
  CHECK(plan.runs.closed_nodes.empty());
}

TEST_CASE_FIXTURE(Books,
                  "a task books nothing once it is skipped, or a later one has begun, unless it may be retried") {
  auto tasks = in_a_row({task_of("compile", "8"), task_of("push", "2")});
  const PodPtr assistant = an_assistant("run").on("a");
  Quantity expected = "2"_q;
  SUBCASE("skipped") { declare(tasks, {.skipped = {"compile"}}); }
  SUBCASE("never seen") { declare(tasks, {.started = {"compile", "push"}}); }
  SUBCASE("retried") {
    tasks[0].has_retries = true;
    declare(tasks);
    see(assistant, a_task("run", "compile").cpu("8").on("a"));
    expected = "8"_q;
  }
  SUBCASE("the run has ended") {
    declare({}, {.ended = true});
    expected = {};
  }
  see(assistant);
  CHECK(kept() == expected);
}

TEST_CASE_FIXTURE(Books, "each workspace's assistant books for its own tasks") {
  std::vector tasks{task_of("compile", "8"), task_of("notify", "200m"), task_of("unpinned", "12")};
  tasks[0].workspaces = {"source"};
  tasks[1].workspaces = {"notes"};
  declare(tasks, {.assistants = {{"first", "source"}, {"second", "notes"}}});
  CHECK(booked(an_assistant("first").label("tekton.dev/pipelineRun", "run")) == "8 by spec");
  CHECK(booked(an_assistant("second").label("tekton.dev/pipelineRun", "run")) == "200m by spec");
}

TEST_CASE_FIXTURE(Books, "steps that state nothing book the defaults that they will be given") {
  declare({task_of("test", std::vector<Requirements>(2))});
  SUBCASE("a LimitRange's, which they share") {
    add(objects, LimitRange{.ns = "default", .container = {.default_request = {{kCpu, "4"_q}}}});
    CHECK(booked() == "4 by spec");
  }
  SUBCASE("Tekton's own, by the closest name") {
    objects.tekton_defaults = {std::make_shared<const tekton::Defaults>(tekton::Defaults{
        {{"default", requesting("100m")}, {"prefix-step", requesting("1")}, {"step-1", requesting("2")}}})};
    CHECK(booked() == "3 by spec");
  }
}

TEST_CASE_FIXTURE(Books, "a task books what sizing will leave of its requests") {
  declare({task_of("test", std::vector{requesting("2"), requesting("3")})});
  CHECK(booked() == "5 by spec");
  CHECK(booked(an_assistant("run").with([](AnchorTraits& traits) { traits.default_sizing = "peak"; })) == "3 by spec");
}

TEST_CASE_FIXTURE(Books, "what a task was seen to request corrects its spec, until the spec changes") {
  const char* seen = "1";
  SUBCASE("down") {}
  SUBCASE("up") { seen = "9"; }
  declare({task_of("test", "4")});
  see_to_its_end(an_assistant("run"), a_task("run", "test").cpu(seen));
  CHECK(booked() == fmt::format("{} by spec", seen));
  declare({task_of("test", "5")});
  CHECK(booked() == "5 by spec");
}

TEST_CASE_FIXTURE(Books, "devices, disk and pod slots are booked, and buy the node that has them") {
  Requirements step = requesting("1");
  NodeBuilder other = node("template");
  SUBCASE("a device") {
    step = requesting("1", kGpu);
    other.has(kGpu, "1");
  }
  SUBCASE("disk") {
    step = requesting("50Gi", kEphemeralStorage);
    other.has(kEphemeralStorage, "100Gi");
  }
  SUBCASE("a pod slot") {
    objects.nodes = {node("a").has(kPods, "1")};
    cloud.groups[0].max = 1;
  }
  group("other", 10, other);
  declare({task_of("test", std::vector{step})});
  put(an_assistant("run").held().aged(0s));
  CHECK(pass() == "other+1");
}

TEST_CASE_FIXTURE(Books, "a runner books nothing once two of its kind have made no pod, until one does") {
  see_to_its_end(a_runner("first"));
  CHECK(booked(a_runner("next")) == "8 by default");
  see_to_its_end(a_runner("second"));
  CHECK(booked(a_runner("next")) == "0 by profile");
  see_to_its_end(a_runner("third"), a_job_of("third").cpu("3"));
  CHECK(booked(a_runner("next")) == "3 by profile");
}

TEST_CASE_FIXTURE(Books, "runners that never had a job teach nothing") {
  for (const std::string name : {"first", "second", "third"}) {
    objects.runners = {std::make_shared<const Runner>(Runner{"default", name, "uid-" + name})};
    see_to_its_end(a_runner(name));
  }
  CHECK(booked(a_runner("next")) == "8 by default");
}

TEST_CASE_FIXTURE(Books, "a runner keeps no room once its job has come") {
  see(a_runner("runner").on("a"));
  CHECK(kept() == "8"_q);
  see(a_runner("runner").on("a"), a_job_of("runner").cpu("2").on("a"));
  CHECK(kept() == "0"_q);
  CHECK(plan.runs.closed_nodes.empty());
}

TEST_CASE_FIXTURE(Books, "a job that its kubelet refused between two passes is learned") {
  see(a_runner("first").on("a"));
  objects.failed_pods = {a_job_of("first").cpu("12").on("a")};
  see();
  CHECK(booked(a_runner("next")) == "12 by profile");
}

TEST_CASE_FIXTURE(Books, "a container step counts for its runner, whose name the hooks have cut short") {
  const std::string runner = std::string(45, 's') + "-abcde-runner-fghij";
  see_to_its_end(a_runner(runner), a_job_of(runner).cpu("2"),
                 a_build("step").owner("Job", runner.substr(0, 49) + "-step-0123abcd").cpu("3"));
  CHECK(booked(a_runner("next")) == "5 by profile");
}

TEST_CASE_FIXTURE(Books, "of Woodpecker's tied steps, only one that has had followers books") {
  CHECK(booked(a_tied_step("first", "database")) == "0 by default");
  see_to_its_end(a_tied_step("first", "database"), a_tied_step("first", "test").cpu("6").aged(-1h));
  CHECK(booked(a_tied_step("second", "database")) == "6 by profile");
  CHECK(booked(a_tied_step("third", "clone")) == "0 by default");
}

TEST_CASE_FIXTURE(Books, "a demand that no node can hold is reported once, and not booked") {
  PodBuilder assistant = an_assistant("run");
  std::string fault;
  std::string rest = "0 by default";
  SUBCASE("an annotation") {
    assistant.states("17");
    fault = "this run's annotations ask for 17 cpu";
  }
  SUBCASE("a task") {
    declare({task_of("huge", "17"), task_of("lint", "1")});
    fault = "the task huge requests 17 cpu";
    rest = "1 by spec";
  }
  CHECK(booked(assistant) == rest);
  CHECK(plan.runs.notices.at(0).message.starts_with(fault));
  CHECK(pass().empty());
  CHECK(std::ranges::count(plan.runs.notices, RunNotice::Kind::BadDemand, &RunNotice::kind) == 0);
}

TEST_CASE_FIXTURE(Books, "nor is it learned") {
  see_to_its_end(a_runner("first"), a_job_of("first").cpu("2"));
  see_to_its_end(a_runner("second"), a_job_of("second").cpu("200"));
  see_to_its_end(a_runner("third"), a_job_of("third").asks(kGpu, "1"));
  const Booking booking = booking_for(a_runner("next"));
  CHECK(booking.amount.cpu == "2"_q);
  CHECK(booking.amount.others.empty());
}

TEST_CASE_FIXTURE(Books, "a run's demand is known while it runs, and counts followers that wait") {
  const auto latest = [&] { return memory.learner.profiles().find({"default", Subject::Run, "service"})->runs.back(); };
  const PodPtr anchor = an_assistant("one").on("a");
  see(anchor, a_task("one", "unit").cpu("3").on("a"), a_task("one", "image").cpu("4"));
  see(anchor, a_task("one", "e2e").cpu("6").on("a"));
  const Demand demand{{.cpu = "6"_q, .pods = "1"_q}, {.cpu = "7"_q, .pods = "2"_q}};
  CHECK(latest() == RunRecord{demand, false});
  for (int passes = 0; passes < 3; ++passes) see();
  CHECK(latest() == RunRecord{demand, true});
}

TEST_CASE_FIXTURE(Books, "a demand that has fallen is forgotten in time") {
  const auto run_of = [&](std::size_t number, std::string_view cpu) {
    const std::string name = std::to_string(number);
    see_to_its_end(an_assistant(name), a_task(name, "unit").cpu(cpu));
  };
  run_of(0, "8");
  for (std::size_t number = 1; number < kMaxRunRecords; ++number) run_of(number, "2");
  CHECK(booked() == "8 by profile");
  run_of(kMaxRunRecords, "2");
  CHECK(booked() == "2 by profile");
}

TEST_CASE("a step whose name fits two runners is of the one whose job has come") {
  const std::string set(49, 'a');
  Objects objects = objects_of(a_runner(set + "-one").on("a"), a_runner(set + "-two").on("a"),
                               a_build("step").owner("Job", set + "-step-0123abcd").on("a"));
  RunsMemory memory;
  const auto followers = [&](std::size_t run) {
    return find_runs(objects, NotablePods{objects.pods}, memory, 10s, kNow).at(run).followers.size();
  };
  CHECK(followers(0) + followers(1) == 0);
  objects.pods.push_back(a_job_of(set + "-two").on("a"));
  CHECK(followers(0) == 0);
  CHECK(followers(1) == 2);
}

TEST_CASE("a follower joins no anchor of another namespace") {
  const Objects objects = objects_of(an_assistant("one").on("a"), a_task("one", "unit").in("other").cpu("3"));
  RunsMemory memory;
  CHECK(find_runs(objects, NotablePods{objects.pods}, memory, 10s, kNow).at(0).followers.empty());
}

}  // namespace
}  // namespace stepdown
