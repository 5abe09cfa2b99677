#pragma once

// The pods of pinned runs, as their engines label them.

#include <string>

#include "tests/unit/support/builders.hpp"

namespace stepdown {

[[nodiscard]] inline PodBuilder an_assistant(const std::string& run, const Symbol& pipeline = "service") {
  return a_build(run + "-assistant")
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

}  // namespace stepdown
