#include <algorithm>

#include <fmt/ranges.h>
#include <openssl/sha.h>

#include "core/model/sort.hpp"
#include "io/codec/fields.hpp"
#include "io/codec/runs.hpp"
#include "io/codec/tekton_tasks.hpp"

namespace stepdown {
namespace {

// The values of a run's parameters that are plain text, by the references to them: "$(params.deploy)".
using ParamValues = std::unordered_map<std::string, std::string>;

void add_param_values(ParamValues& values, Json params, std::string_view field) {
  for (const Json& param : params.items()) {
    const Json value = param[field];
    if (value && !value.is_array() && !value.is_object())
      values.try_emplace(fmt::format("$(params.{})", param["name"].text()), value.text());
  }
}

// Nothing if it has a reference whose value is not known yet, such as a result.
std::optional<std::string> known_text(Json value, const ParamValues& params) {
  std::string text = value.text();
  if (const auto param = params.find(text); param != params.end()) text = param->second;
  return text.find("$(") == std::string::npos ? std::optional{text} : std::nullopt;
}

bool is_sure_to_be_false(Json when, const ParamValues& params) {
  const auto input = when["cel"] ? std::nullopt : known_text(when["input"], params);
  if (!input) return false;
  bool listed = false;
  bool all_known = true;
  for (const Json& each : when["values"].items()) {
    const auto value = known_text(each, params);
    listed = listed || value == input;
    all_known = all_known && value;
  }
  return when["operator"].text() == "notin" ? listed : all_known && !listed;
}

// Those that it names in runAfter, and in references such as $(tasks.build.results.digest).
std::set<Symbol> earlier_tasks(Json task) {
  constexpr std::string_view kReference = "$(tasks.";
  std::set<Symbol> names;
  for (const Json& name : task["runAfter"].items()) names.emplace(name.text());
  for (const char* field : {"params", "when", "matrix"}) {
    const std::string text = task[field] ? task[field].dump() : "";
    for (std::size_t at = text.find(kReference); at != std::string::npos; at = text.find(kReference, at)) {
      at += kReference.size();
      names.emplace(text.substr(at, text.find_first_of(".)\"$", at) - at));
    }
  }
  return names;
}

// A list that comes from a result counts as one value.
int matrix_copies(Json matrix) {
  constexpr std::size_t kMaxCopies = 1024;
  const std::vector<Json> params = matrix["params"].items();
  std::size_t copies = params.empty() ? matrix["include"].items().size() : 1;
  for (const Json& param : params) {
    if (param["value"].is_array()) copies = std::min(copies * param["value"].items().size(), kMaxCopies);
  }
  return static_cast<int>(std::clamp<std::size_t>(copies, 1, kMaxCopies));
}

tekton::PipelineTask decode_pipeline_task(Json task, const ParamValues& params) {
  tekton::PipelineTask decoded{.name = task["name"].text(),
                               .spec = decode_task_spec(task["taskSpec"]),
                               .copies = matrix_copies(task["matrix"]),
                               .has_retries = task["retries"].integer() > 0};
  const Json reference = task["taskRef"];
  const std::string resolver = reference["resolver"].text();
  decoded.reference =
      resolver.empty() ? Symbol{reference["name"].text()} : resolver_reference(resolver, reference["params"]);
  for (const Json& binding : task["workspaces"].items()) {
    decoded.workspaces.emplace_back(
        (binding["workspace"].text().empty() ? binding["name"] : binding["workspace"]).text());
  }

  const Json definition = reference ? reference : task["taskSpec"];
  const bool has_no_pod =
      !definition || (!definition["apiVersion"].text().empty() && definition["kind"].text() != "Task");
  const auto rules_it_out = [&](Json when) { return is_sure_to_be_false(when, params); };
  if (has_no_pod || std::ranges::any_of(task["when"].items(), rules_it_out)) decoded.copies = 0;
  return decoded;
}

// Tekton refuses a pipeline that has a cycle, so one here only has to end the loop.
tekton::PipelineSpec in_stages(std::vector<tekton::PipelineTask> tasks, const std::vector<std::set<Symbol>>& earlier) {
  tekton::PipelineSpec pipeline;
  std::unordered_map<Symbol, std::size_t> positions;
  std::vector<std::size_t> left(tasks.size());
  std::iota(left.begin(), left.end(), 0);
  for (std::size_t stage = 0; !left.empty(); ++stage) {
    const auto is_staged = [&](const Symbol& name) { return positions.contains(name); };
    const auto blocked = std::ranges::stable_partition(
        left, [&](std::size_t at) { return std::ranges::all_of(earlier[at], is_staged); });
    const auto end = blocked.begin() == left.begin() ? left.end() : blocked.begin();
    for (const std::size_t at : std::span{left.begin(), end}) {
      tasks[at].stage = stage;
      for (const Symbol& name : earlier[at] | std::views::filter(is_staged))
        tasks[at].after.push_back(positions.at(name));
      positions.emplace(tasks[at].name, pipeline.tasks.size());
      pipeline.tasks.push_back(std::move(tasks[at]));
    }
    left.erase(left.begin(), end);
  }
  return pipeline;
}

tekton::PipelineSpec decode_pipeline_spec(Json spec, ParamValues params) {
  add_param_values(params, spec["params"], "default");
  std::vector<tekton::PipelineTask> tasks;
  std::vector<std::set<Symbol>> earlier;
  std::set<Symbol> before_finally;
  for (const Json& task : tekton_items(spec["tasks"])) {
    before_finally.insert(tasks.emplace_back(decode_pipeline_task(task, params)).name);
    earlier.push_back(earlier_tasks(task));
  }
  for (std::set<Symbol>& names : earlier)
    std::erase_if(names, [&](const Symbol& name) { return !before_finally.contains(name); });
  for (const Json& task : tekton_items(spec["finally"])) {
    tasks.push_back(decode_pipeline_task(task, params));
    earlier.push_back(before_finally);
  }
  return in_stages(std::move(tasks), earlier);
}

// As Tekton's GetAffinityAssistantName.
Symbol assistant_name(const std::string& workspace, const Symbol& run) {
  const std::string text = workspace + run.str();
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(), digest.data());
  return fmt::format("affinity-assistant-{:02x}", fmt::join(std::span{digest}.first(5), ""));
}

// Of those that run while the assistant waits: the run's own, and those of its first tasks.
std::optional<Duration> shortest_timeout(Json spec, Json pipeline) {
  std::optional<Duration> shortest;
  const auto note = [&](Json timeout) {
    const std::optional<Duration> length = parse_duration(timeout.text());
    if (length && *length > 0s) shortest = std::min(*length, shortest.value_or(Duration::max()));  // zero means none
  };
  note(spec["timeouts"]["pipeline"]);
  note(spec["timeouts"]["tasks"]);
  for (const Json& task : tekton_items(pipeline["tasks"])) {
    if (!earlier_tasks(task).empty()) continue;
    note(task["timeout"]);
    for (const Json& each : tekton_items(spec["taskRunSpecs"])) {
      if (each["pipelineTaskName"].text() == task["name"].text()) note(each["timeout"]);
    }
  }
  return shortest;
}

std::vector<Symbol> field_of_each(Json list, std::string_view field) {
  std::vector<Symbol> values;
  for (const Json& item : list.items()) values.emplace_back(item[field].text());
  return values;
}

}  // namespace

tekton::PipelineRun decode_pipeline_run(Json object) {
  const Json spec = object["spec"];
  const Json status = object["status"];
  tekton::PipelineRun run{decode_namespace_of(object), object["metadata"]["name"].text(),
                          static_cast<bool>(status["completionTime"])};
  if (run.ended) return run;

  ParamValues params;
  add_param_values(params, spec["params"], "value");
  const Json pipeline = status["pipelineSpec"] ? status["pipelineSpec"] : spec["pipelineSpec"];
  run.spec = Shared{decode_pipeline_spec(pipeline, std::move(params))};
  for (const Json& each : tekton_items(spec["taskRunSpecs"])) {
    run.overrides.push_back({each["pipelineTaskName"].text(), decode_compute_resources(each),
                             decode_steps(each["stepSpecs"]), decode_steps(each["sidecarSpecs"])});
  }
  for (const Json& workspace : tekton_items(spec["workspaces"])) {
    if (!workspace["persistentVolumeClaim"] && !workspace["volumeClaimTemplate"]) continue;
    run.assistants.push_back({assistant_name(workspace["name"].text(), run.name), workspace["name"].text()});
  }
  run.started = field_of_each(status["childReferences"], "pipelineTaskName");
  run.skipped = field_of_each(status["skippedTasks"], "name");
  run.timeout = shortest_timeout(spec, pipeline);
  run.stated = decode_stated_demand(object["metadata"]);
  return run;
}

}  // namespace stepdown
