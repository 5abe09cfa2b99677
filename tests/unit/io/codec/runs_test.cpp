#include "io/codec/runs.hpp"

#include "core/runs/pipelines.hpp"
#include "io/codec/decode.hpp"
#include "tests/unit/support/print.hpp"
#include "tests/unit/support/runs.hpp"

namespace stepdown {
namespace {

tekton::PipelineRun pipeline_run_with(const std::string& spec) {
  return decode_pipeline_run(JsonParser{}.parse(R"({"metadata": {"name": "run"}, "spec": {)" + spec + "}}"));
}

// The namespace has the Task "compile", of two steps that request 2 cores each.
std::string demand_of_run(const std::string& spec) {
  Objects objects;
  objects.task_definitions = {std::make_shared<const tekton::TaskDefinition>(decode_task(JsonParser{}.parse(
      R"({"metadata": {"name": "compile"}, "spec": {
    "stepTemplate": {"computeResources": {"requests": {"cpu": "2"}}}, "steps": [{"name": "a"}, {"name": "b"}]}})")))};
  const PodPtr assistant = an_assistant("run");
  const NodePtr node = a_node("large").cpu("64");
  ProfileStore profiles;
  RunMemory memory;
  const PipelineDemand declared = Pipelines{objects, profiles}.demand_of(
      {.anchor = assistant.get(), .memory = &memory}, pipeline_run_with(spec), {{node->allocatable}});
  return fmt::format("{} of {}{}", declared.demand.largest.cpu.to_units(), declared.demand.peak.cpu.to_units(),
                     declared.has_unknown_tasks ? ", and more" : "");
}

std::string pipeline_of(const std::string& first, const std::string& second) {
  return fmt::format(R"("pipelineSpec": {{"tasks": [{{"name": "first", "taskRef": {{"name": "compile"}}{}}},
                                                    {{"name": "second", {}}}]}})",
                     first, second);
}

TEST_CASE("a PipelineRun's demand follows the order of its tasks") {
  const std::string again = R"("taskRef": {"name": "compile"})";
  CHECK(demand_of_run(pipeline_of("", again)) == "4 of 8");
  CHECK(demand_of_run(pipeline_of("", again + R"(, "runAfter": ["first"])")) == "4 of 4");
  CHECK(demand_of_run(pipeline_of("", again + R"x(, "params": [{"value": "$(tasks.first.results.id)"}])x")) ==
        "4 of 4");
  CHECK(demand_of_run(pipeline_of(R"(, "matrix": {"params": [{"value": ["x", "y", "z"]}]})", again)) == "4 of 16");
}

TEST_CASE("a PipelineRun's demand takes in its overrides, and says what it could not see") {
  const std::string limited = R"("taskSpec": {"steps": [{"computeResources": {"limits": {"cpu": "3"}}}]})";
  const std::string changed =
      R"(, "taskRunSpecs": [{"pipelineTaskName": "first", "computeResources": {"requests": {"cpu": "9"}}}])";
  CHECK(demand_of_run(pipeline_of("", limited) + changed) == "9 of 12");
  CHECK(demand_of_run(pipeline_of("", R"("taskRef": {"resolver": "git"})")) == "4 of 4, and more");
  CHECK(pipeline_run_with(R"("pipelineRef": {"name": "elsewhere"})").spec->tasks.empty());
}

TEST_CASE("a task that will make no pod demands nothing") {
  const auto when = [](std::string_view input) {
    const std::string second = fmt::format(
        R"("taskRef": {{"name": "compile"}}, "when": [{{"input": "{}", "operator": "in", "values": ["yes"]}}])", input);
    return demand_of_run(pipeline_of("", second) + R"(, "params": [{"name": "deploy", "value": "no"}])");
  };
  CHECK(when("yes") == "4 of 8");
  CHECK(when("$(params.deploy)") == "4 of 4");
  CHECK(when("$(context.pipelineRun.name)") == "4 of 8");
  CHECK(demand_of_run(pipeline_of("", R"("taskRef": {"apiVersion": "example.com/v1", "kind": "Wait"})")) == "4 of 4");
}

TEST_CASE("each workspace that is a claim has an assistant, named by its hash") {
  const tekton::PipelineRun run = pipeline_run_with(
      R"("workspaces": [{"name": "source", "volumeClaimTemplate": {}}, {"name": "scratch", "emptyDir": {}}])");
  // printf sourcerun | sha256sum
  CHECK((run.assistants == std::vector<tekton::WorkspaceAssistant>{{"affinity-assistant-2efd1ef638", "source"}}));
}

TEST_CASE("Tekton's defaults are believed only from Tekton's own namespace") {
  const auto defaults_in = [](std::string_view ns) {
    return decode_tekton_defaults(JsonParser{}.parse(fmt::format(
        R"({{"metadata": {{"name": "config-defaults", "namespace": "{}"}},
             "data": {{"default-container-resource-requirements": "default:\n  requests:\n    cpu: 250m\n"}}}})",
        ns)));
  };
  CHECK(defaults_in("tekton-pipelines").containers.at(0).resources.requests.get(kCpu) == "250m"_q);
  CHECK(defaults_in("tenant").containers.empty());
}

TEST_CASE("an offer survives being stored") {
  const Offer offer{kNow + 250ms, 2min, {true, {"ci", "web"}, {"locked"}, {"3500m"_q, "14Gi"_q}, {{"a"}, {"b", "c"}}}};
  JsonParser parser;
  CHECK((decode_offer(parser.parse(encode_offer(offer))) == offer));
}

TEST_CASE("a stated demand that is no quantity is named") {
  JsonParser parser;
  const StatedDemand stated = decode_stated_demand(
      parser.parse(R"({"annotations": {"stepdown.dev/run-cpu": "four", "stepdown.dev/run-memory": "1Gi"}})"));
  CHECK(stated.fault.str().starts_with("the annotation stepdown.dev/run-cpu is \"four\""));
  CHECK_FALSE(stated.memory);
}

TEST_CASE("a pod is held only while our gate is its last") {
  const auto with_gates = [](std::string_view gates) {
    return decode_pod(JsonParser{}.parse(fmt::format(R"({{"spec": {{"schedulingGates": [{}]}}}})", gates)));
  };
  CHECK((with_gates(R"({"name": "stepdown.dev/room-for-run"})").scheduling == Scheduling::Held));
  const Pod queued = with_gates(R"({"name": "stepdown.dev/room-for-run"}, {"name": "kueue.x-k8s.io/admission"})");
  CHECK((queued.scheduling == Scheduling::Gated));
  CHECK(queued.has_run_gate);
}

TEST_CASE("what an anchor of release 0.2.0 booked is its stated demand, and no request") {
  const Pod anchor = decode_pod(JsonParser{}.parse(R"({
    "metadata": {"labels": {"app.kubernetes.io/component": "affinity-assistant"}},
    "spec": {"containers": [{"resources": {"limits": {"cpu": "50m", "stepdown.dev/run-millicores": "6050"}}}]}})"));
  CHECK(anchor.traits->anchor->requests_run_resources);
  CHECK(anchor.traits->anchor->stated.cpu.value() == "6"_q);
  CHECK(anchor.spec->request.others.empty());
}

TEST_CASE("a run's time-out is the shortest that runs while its assistant waits") {
  const auto timeout_with = [](const std::string& first) {
    return pipeline_run_with(
               R"("timeouts": {"pipeline": "1h"}, "pipelineSpec": {"tasks": [{"name": "clone", "timeout": ")" + first +
               R"("}, {"name": "test", "runAfter": ["clone"], "timeout": "1m"}]})")
        .timeout;
  };
  CHECK(timeout_with("5m") == 5min);
  CHECK(timeout_with("2h") == 1h);
  CHECK(timeout_with("0s") == 1h);
}

}  // namespace
}  // namespace stepdown
