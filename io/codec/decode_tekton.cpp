#include <algorithm>

#include "core/model/error.hpp"
#include "io/codec/fields.hpp"
#include "io/codec/runs.hpp"

namespace stepdown {
namespace {

// Of a pipeline's tasks, or a task's steps. An admission may look at each pair.
constexpr std::size_t kMaxTektonItems = 500;
constexpr std::size_t kMaxMatrixCopies = 1024;

std::vector<Json> tekton_items(Json list) {
  std::vector<Json> items = list.items();
  if (items.size() > kMaxTektonItems) throw Error("it has more than {} {}", kMaxTektonItems, list.key());
  return items;
}

Requirements decode_compute_resources(Json owner) {
  const auto side = [&](std::string_view name) {
    ResourceList amounts;
    for (const Symbol& resource : {kCpu, kMemory}) {
      if (const Json amount = owner["computeResources"][name][resource.str()])
        amounts[resource] = decode_quantity(amount);
    }
    return amounts;
  };
  return {side("requests"), side("limits")};
}

std::vector<Container> decode_steps(Json list) {
  std::vector<Container> steps;
  for (const Json& step : tekton_items(list)) steps.push_back({step["name"].text(), decode_compute_resources(step)});
  return steps;
}

tekton::TaskSpec decode_task_spec(Json spec) {
  return {decode_compute_resources(spec["stepTemplate"]), decode_steps(spec["steps"]), decode_steps(spec["sidecars"])};
}

// Those that it names in runAfter, and in references such as $(tasks.build.results.digest).
std::vector<Symbol> earlier_tasks(Json task) {
  constexpr std::string_view kReference = "$(tasks.";
  std::vector<Symbol> names = decode_symbols(task["runAfter"]);
  for (const char* field : {"params", "when", "matrix"}) {
    const std::string text = task[field] ? task[field].dump() : "";
    for (std::size_t at = text.find(kReference); at != std::string::npos; at = text.find(kReference, at)) {
      at += kReference.size();
      names.emplace_back(text.substr(at, text.find_first_of(".)\"$", at) - at));
    }
  }
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

// A list that comes from a parameter or a result counts as one value.
int matrix_copies(Json matrix) {
  const std::vector<Json> params = matrix["params"].items();
  std::size_t copies = params.empty() ? matrix["include"].items().size() : 1;
  for (const Json& param : params) {
    if (param["value"].is_array()) copies = std::min(copies * param["value"].items().size(), kMaxMatrixCopies);
  }
  return static_cast<int>(std::clamp<std::size_t>(copies, 1, kMaxMatrixCopies));
}

Symbol name_in_namespace(Json reference) {
  const bool elsewhere = !reference["resolver"].text().empty() || reference["kind"].text() == "ClusterTask";
  return elsewhere ? Symbol{} : Symbol{reference["name"].text()};
}

tekton::PipelineSpec decode_pipeline_spec(Json spec) {
  tekton::PipelineSpec pipeline;
  for (const bool is_final : {false, true}) {
    for (const Json& task : tekton_items(spec[is_final ? "finally" : "tasks"])) {
      const Json reference = task["taskRef"];
      const bool is_custom = !reference["apiVersion"].text().empty() && reference["kind"].text() != "Task";
      tekton::PipelineTask decoded{.name = task["name"].text(),
                                   .task = name_in_namespace(reference),
                                   .after = earlier_tasks(task),
                                   .copies = matrix_copies(task["matrix"]),
                                   .is_final = is_final};
      // A custom task has no pod, and so no steps.
      if (task["taskSpec"] || is_custom) decoded.spec = decode_task_spec(task["taskSpec"]);
      pipeline.tasks.push_back(std::move(decoded));
    }
  }
  return pipeline;
}

}  // namespace

tekton::PipelineRun decode_pipeline_run(Json object) {
  const Json spec = object["spec"];
  const Json status = object["status"];
  if (status["completionTime"]) return {};
  tekton::PipelineRun run{.pipeline = name_in_namespace(spec["pipelineRef"]),
                          .stated = decode_stated_demand(object["metadata"])};
  if (const Json pipeline = status["pipelineSpec"] ? status["pipelineSpec"] : spec["pipelineSpec"]) {
    run.spec = decode_pipeline_spec(pipeline);
  }
  for (const Json& each : tekton_items(spec["taskRunSpecs"])) {
    run.overrides.push_back({each["pipelineTaskName"].text(), decode_compute_resources(each),
                             decode_steps(each["stepSpecs"]), decode_steps(each["sidecarSpecs"])});
  }
  return run;
}

tekton::PipelineSpec decode_pipeline(Json pipeline) { return decode_pipeline_spec(pipeline["spec"]); }

tekton::TaskSpec decode_task(Json task) { return decode_task_spec(task["spec"]); }

}  // namespace stepdown
