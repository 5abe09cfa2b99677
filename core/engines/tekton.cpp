#include <algorithm>

#include "core/engines/engines.hpp"
#include "core/engines/names.hpp"

namespace stepdown::engines {
namespace {

constexpr std::string_view kComponent = "app.kubernetes.io/component";
constexpr std::string_view kInstance = "app.kubernetes.io/instance";
constexpr std::string_view kAssistant = "affinity-assistant";

// The one value that the term demands of this label, if any.
Symbol selected_value(const PodAffinityTerm& term, std::string_view key) {
  if (!term.selector) return {};
  for (const Requirement& requirement : term.selector->requirements) {
    if (requirement.key.str() == key && requirement.op == Operator::In && requirement.values.size() == 1) {
      return requirement.values.front();
    }
  }
  return {};
}

}  // namespace

std::optional<Work> tekton(const PodMetadata& pod) {
  const bool assistant = pod.label(kComponent) == kAssistant;
  const auto tie = std::ranges::find_if(
      pod.affinity, [](const PodAffinityTerm& term) { return selected_value(term, kComponent).str() == kAssistant; });
  const bool tied = tie != pod.affinity.end();
  const std::string task_run = pod.label("tekton.dev/taskRun");
  const std::string task = pod.label("tekton.dev/task");
  const std::string pipeline_task = pod.label("tekton.dev/pipelineTask");
  if (!assistant && !tied && task_run.empty() && task.empty() && pipeline_task.empty()) return std::nullopt;

  const std::string pipeline_run = pod.label("tekton.dev/pipelineRun");
  std::string pipeline = pod.label("tekton.dev/pipeline");
  // An inline pipeline without a generateName is named after its one run.
  if (pipeline == pipeline_run) pipeline.clear();
  Work work{.engine = Engine::Tekton, .run = pipeline_run.empty() ? task_run : pipeline_run, .run_kind = pipeline};
  if (assistant) {
    work.role = Role::Anchor;
    work.anchor = pod.label(kInstance);
    work.placeholder = true;
    return work;
  }

  const std::string in_pipeline = qualified(pipeline, pipeline_task);
  work.role = tied ? Role::Follower : Role::Build;
  work.job = in_pipeline.empty() ? task : in_pipeline;
  work.in_turn = containers_where(pod, [](std::string_view name) { return name.starts_with("step-"); });
  if (tied) {
    work.anchor = selected_value(*tie, kInstance);
    work.anchor_term = static_cast<std::uint32_t>(tie - pod.affinity.begin());
  }
  return work;
}

}  // namespace stepdown::engines
