#pragma once

// The pods of pinned runs, as their engines label them.

#include <string>

#include "tests/unit/support/builders.hpp"

namespace stepdown {

[[nodiscard]] inline PodBuilder an_assistant(const std::string& run, const Symbol& pipeline = "service") {
  return a_build(run + "-assistant")
      .owner("StatefulSet", run)
      .label("app.kubernetes.io/component", "affinity-assistant")
      .label("app.kubernetes.io/instance", run)
      .label("tekton.dev/pipelineRun", run)
      .label("tekton.dev/pipeline", pipeline);
}

[[nodiscard]] inline PodBuilder a_task(const std::string& run, const std::string& task,
                                       const Symbol& pipeline = "service") {
  return a_build(run + "-" + task)
      .label("tekton.dev/pipelineRun", run)
      .label("tekton.dev/pipeline", pipeline)
      .label("tekton.dev/pipelineTask", task)
      .near("app.kubernetes.io/component=affinity-assistant,app.kubernetes.io/instance=" + run);
}

// One of ARC's, whose container hooks put its job's pod on its node.
[[nodiscard]] inline PodBuilder a_runner(const std::string& name) {
  return a_build(name)
      .owner("EphemeralRunner", name)
      .label("actions.github.com/scale-set-name", "linux")
      .with([](Work& work) { work.role = Role::Anchor; })
      .with([name](Pod& pod) { pod.ties = {.run = name, .anchor = name, .runner = name}; });
}

[[nodiscard]] inline PodBuilder a_job_of(const std::string& runner) {
  return a_build(runner + "-workflow").ownerless().label("runner-pod", runner);
}

// One of Woodpecker's, with the affinity that keeps a workflow on one node.
[[nodiscard]] inline PodBuilder a_tied_step(const std::string& run, const std::string& step) {
  return a_build(run + "-" + step)
      .ownerless()
      .label("woodpecker-ci.org/task-uuid", run)
      .label("woodpecker-ci.org/repo-full-name", "shop")
      .label("woodpecker-ci.org/step", step)
      .near("woodpecker-ci.org/task-uuid=" + run);
}

}  // namespace stepdown
