#pragma once

// What a PipelineRun's tasks will request, read from Tekton's own objects before their pods exist.

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "core/model/containers.hpp"
#include "core/model/demand.hpp"

namespace stepdown::tekton {

struct TaskSpec {
  Requirements step_template;
  std::vector<Container> steps;
  std::vector<Container> sidecars;
  bool operator==(const TaskSpec&) const = default;
};

struct PipelineTask {
  Symbol name;
  std::optional<TaskSpec> spec;  // inline
  Symbol task;                   // else a Task of the namespace; with neither, a resolver fetches it
  std::vector<Symbol> after;     // by runAfter, or because it uses their results
  int copies = 1;                // by its matrix
  bool is_final = false;
  bool operator==(const PipelineTask&) const = default;
};

struct PipelineSpec {
  std::vector<PipelineTask> tasks;
  bool operator==(const PipelineSpec&) const = default;
};

// One of a run's taskRunSpecs.
struct TaskOverride {
  Symbol pipeline_task;
  Requirements all_steps;
  std::vector<Container> steps;
  std::vector<Container> sidecars;
  bool operator==(const TaskOverride&) const = default;
};

struct PipelineRun {
  std::optional<PipelineSpec> spec;  // inline, or as Tekton has resolved it
  Symbol pipeline;                   // else a Pipeline of the namespace
  std::vector<TaskOverride> overrides;
  StatedDemand stated;  // Tekton does not pass a run's annotations on to its assistant
  bool operator==(const PipelineRun&) const = default;
};

// The run's namespace. Each gives null for a name that it does not know.
struct Definitions {
  std::function<std::shared_ptr<const PipelineSpec>(const Symbol& name)> pipeline;
  std::function<std::shared_ptr<const TaskSpec>(const Symbol& name)> task;
};

// Counts every task, since neither the run nor its assistant tells which ones Tekton will skip or leave untied.
[[nodiscard]] DeclaredDemand declared_demand(const PipelineRun& run, const Definitions& definitions);

}  // namespace stepdown::tekton
