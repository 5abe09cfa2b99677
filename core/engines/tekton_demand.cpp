#include "core/engines/tekton_demand.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

namespace stepdown::tekton {
namespace {

// The first that names a request wins. With none, the API server takes the limit.
ResourceList merged_requests(std::initializer_list<const Requirements*> layers) {
  ResourceList requests;
  for (const Requirements* layer : layers) requests.fill_from(layer->requests);
  for (const Requirements* layer : layers) requests.fill_from(layer->limits);
  return requests;
}

using ByName = std::unordered_map<std::string_view, Requirements>;

ByName by_name(const std::vector<Container>& containers) {
  ByName named;
  for (const Container& container : containers) named.emplace(container.name, container.resources);
  return named;
}

// A task's steps all start at once, so its pod requests their sum.
Compute request_of(const TaskSpec& task, const TaskOverride& changes, DeclaredDemand& declared) {
  Compute sum;
  const auto add = [&](const ResourceList& requests) {
    sum += Compute::of(Resources::from(requests)).at_least({});
    if (!requests.contains(kCpu) || !requests.contains(kMemory)) declared.has_unstated_requests = true;
  };
  if (changes.all_steps != Requirements{}) {
    add(merged_requests({&changes.all_steps}));
  } else {
    ByName changed = by_name(changes.steps);
    for (const Container& step : task.steps) {
      add(merged_requests({&changed[step.name], &step.resources, &task.step_template}));
    }
  }
  ByName changed = by_name(changes.sidecars);
  for (const Container& sidecar : task.sidecars) add(merged_requests({&changed[sidecar.name], &sidecar.resources}));
  return sum;
}

// For each task, the length of the longest chain before it. Tasks of one stage are taken to run side by side.
std::vector<std::size_t> stages_of(const std::vector<PipelineTask>& tasks) {
  std::unordered_map<Symbol, std::size_t> positions;
  for (std::size_t at = 0; at < tasks.size(); ++at) positions.emplace(tasks[at].name, at);
  std::vector<std::vector<std::size_t>> next(tasks.size());
  std::vector<std::size_t> awaited(tasks.size());
  std::vector<std::size_t> ready;
  for (std::size_t at = 0; at < tasks.size(); ++at) {
    for (const Symbol& name : tasks[at].after) {
      const auto before = positions.find(name);
      if (before == positions.end()) continue;
      next[before->second].push_back(at);
      ++awaited[at];
    }
    if (awaited[at] == 0) ready.push_back(at);
  }

  std::vector<std::size_t> stages(tasks.size());
  for (std::size_t done = 0; done < ready.size(); ++done) {
    for (const std::size_t later : next[ready[done]]) {
      stages[later] = std::max(stages[later], stages[ready[done]] + 1);
      --awaited[later];
      if (awaited[later] == 0) ready.push_back(later);
    }
  }
  for (std::size_t at = 0; at < tasks.size(); ++at) {
    if (tasks[at].is_final) stages[at] = tasks.size();
  }
  return stages;
}

}  // namespace

DeclaredDemand declared_demand(const PipelineRun& run, const Definitions& definitions) {
  const auto named = run.spec || run.pipeline.empty() ? nullptr : definitions.pipeline(run.pipeline);
  const PipelineSpec* pipeline = run.spec ? &*run.spec : named.get();
  if (pipeline == nullptr) return {.has_unknown_followers = true};

  std::unordered_map<Symbol, TaskOverride> overrides;
  for (const TaskOverride& each : run.overrides) overrides.emplace(each.pipeline_task, each);
  const std::vector<std::size_t> stages = stages_of(pipeline->tasks);
  DeclaredDemand declared;
  std::map<std::size_t, Compute> by_stage;
  for (std::size_t at = 0; at < stages.size(); ++at) {
    const PipelineTask& task = pipeline->tasks[at];
    const auto referenced = task.spec || task.task.empty() ? nullptr : definitions.task(task.task);
    const TaskSpec* spec = task.spec ? &*task.spec : referenced.get();
    if (spec == nullptr) declared.has_unknown_followers = true;
    const Compute request = request_of(spec != nullptr ? *spec : TaskSpec{}, overrides[task.name], declared);
    Compute& stage = by_stage[stages[at]];
    stage += Compute{request.cpu * task.copies, request.memory * task.copies};
    declared.demand = declared.demand.at_least({request, stage});
  }
  return declared;
}

}  // namespace stepdown::tekton
