#include "io/codec/runs.hpp"

#include "tests/unit/support/builders.hpp"
#include "tests/unit/support/print.hpp"

namespace stepdown {
namespace {

// The namespace has the Task "compile", of two steps that request 2 cores each.
std::string demand_of_run(const std::string& spec) {
  JsonParser parser;
  const auto compile = std::make_shared<const tekton::TaskSpec>(decode_task(parser.parse(R"({"spec": {
    "stepTemplate": {"computeResources": {"requests": {"cpu": "2"}}}, "steps": [{"name": "a"}, {"name": "b"}]}})")));
  const tekton::Definitions definitions{
      [](const Symbol&) { return nullptr; },
      [&](const Symbol& name) { return name == Symbol{"compile"} ? compile : nullptr; }};
  const DeclaredDemand declared =
      declared_demand(decode_pipeline_run(parser.parse(R"({"spec": {)" + spec + "}}")), definitions);
  return fmt::format("{} of {}{}", declared.demand.largest.cpu.to_units(), declared.demand.peak.cpu.to_units(),
                     declared.has_unknown_followers ? ", and more" : "");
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
  CHECK(demand_of_run(R"("pipelineRef": {"name": "elsewhere"})") == "0 of 0, and more");
}

TEST_CASE("an offer survives being stored") {
  Node shape{.labels = {{"pool", "ci"}}, .taints = {Taint::parse("ci=true:NoSchedule")}, .allocatable = {"3500m"_q}};
  const BookingOffer offer{kNow + 250ms, 2min, {shape}};
  JsonParser parser;
  CHECK((decode_offer(parser.parse(encode_offer(offer))) == offer));
}

TEST_CASE("a stated demand that is no quantity is named") {
  JsonParser parser;
  const Json metadata = parser.parse(R"({"annotations": {"stepdown.dev/run-cpu": "four"}})");
  CHECK_THROWS_WITH(std::ignore = decode_stated_demand(metadata),
                    doctest::Contains("stepdown.dev/run-cpu is \"four\""));
}

}  // namespace
}  // namespace stepdown
