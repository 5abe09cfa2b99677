#pragma once

// Tekton's own objects, as far as they say what a run's tasks will request. The runs of a pipeline share its specs.

#include <optional>
#include <vector>

#include "core/model/containers.hpp"
#include "core/model/demand.hpp"
#include "core/model/time.hpp"

namespace stepdown::tekton {

struct TaskSpec {
  Requirements step_template;
  std::vector<Container> steps;
  std::vector<Container> sidecars;

  bool operator==(const TaskSpec&) const = default;
};

// A Task, or a ResolutionRequest that has fetched one.
struct TaskDefinition {
  Symbol ns;
  Symbol reference;  // as in PipelineTask; empty if this defines no task
  Time created;
  Shared<TaskSpec> spec;

  bool operator==(const TaskDefinition&) const = default;
};

struct PipelineTask {
  Symbol name;
  Shared<TaskSpec> spec;           // if it is inline
  Symbol reference;                // else a Task's name, or a resolver with its parameters
  std::vector<Symbol> workspaces;  // by the pipeline's names for them
  std::vector<std::size_t> after;  // the tasks that it follows, by runAfter or by using their results
  std::size_t stage = 0;           // the length of the longest chain before it
  int copies = 1;                  // by its matrix; none for a custom task, or one that its `when` rules out
  bool has_retries = false;

  bool operator==(const PipelineTask&) const = default;
};

struct PipelineSpec {
  std::vector<PipelineTask> tasks;  // by stage, so each comes after those that it follows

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

// Under `coschedule: workspaces`, each workspace that is a claim has an affinity assistant of its own.
struct WorkspaceAssistant {
  Symbol assistant;
  Symbol workspace;

  bool operator==(const WorkspaceAssistant&) const = default;
};

struct PipelineRun {
  Symbol ns;
  Symbol name;
  bool ended = false;         // then the rest is left empty, since a cluster may keep thousands
  Shared<PipelineSpec> spec;  // it has no tasks until Tekton has resolved it
  std::vector<TaskOverride> overrides;
  std::vector<WorkspaceAssistant> assistants;
  std::vector<Symbol> started;  // the tasks that have a TaskRun
  std::vector<Symbol> skipped;
  std::optional<Duration> timeout;
  StatedDemand stated;  // Tekton does not pass a run's annotations on to its assistant

  bool operator==(const PipelineRun&) const = default;
};

// default-container-resource-requirements, from Tekton's config-defaults. Each name is a container's, or "default",
// or "prefix-" and the start of a container's.
struct Defaults {
  std::vector<Container> containers;

  bool operator==(const Defaults&) const = default;
};

}  // namespace stepdown::tekton
