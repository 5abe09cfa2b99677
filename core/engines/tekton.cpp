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

// Konflux builds all of a namespace's components with one Pipeline, and Pipelines as Code gives the runs of several
// repositories one name.
std::string subject_of(const PodMetadata& pod) {
  const std::string component = pod.label("appstudio.openshift.io/component");
  return component.empty() ? pod.label("pipelinesascode.tekton.dev/repository") : component;
}

std::string pipeline_of(const PodMetadata& pod, std::string_view run) {
  if (std::string original = pod.label("pipelinesascode.tekton.dev/original-prname"); !original.empty())
    return original;
  // An inline pipeline is named after its one run: always before Tekton 1.13, and since then if it has no generateName.
  const std::string pipeline = pod.label("tekton.dev/pipeline");
  return pipeline == run ? recurring_part(run) : pipeline;
}

// A Task from a catalogue serves many purposes, which the generateName of a TaskRun tells apart.
std::string lone_task_of(const std::string& task_run, const std::string& task) {
  const std::string purpose{without_generated_suffix(task_run)};
  const bool says_more = purpose != task_run && !is_number(task_run.substr(purpose.size() + 1)) && purpose != task &&
                         purpose != task + "-run";
  return joined({says_more ? recurring_part(purpose) : "", task}, "/");
}

}  // namespace

std::optional<Classification> tekton(const PodMetadata& pod) {
  const bool assistant = pod.label(kComponent) == kAssistant;
  const auto tie = std::ranges::find_if(
      pod.affinity, [](const PodAffinityTerm& term) { return selected_value(term, kComponent).str() == kAssistant; });
  const bool tied = tie != pod.affinity.end();
  const std::string task_run = pod.label("tekton.dev/taskRun");
  const std::string task = pod.label("tekton.dev/task");
  const std::string pipeline_task = pod.label("tekton.dev/pipelineTask");
  if (!assistant && !tied && task_run.empty() && task.empty() && pipeline_task.empty()) return std::nullopt;

  const std::string pipeline_run = pod.label("tekton.dev/pipelineRun");
  const auto of_subject = [&](const std::string& name) {
    return name.empty() ? name : joined({subject_of(pod), name}, "/");
  };
  const std::string pipeline = of_subject(pipeline_of(pod, pipeline_run));
  Work work{.engine = Engine::Tekton, .run_kind = pipeline};
  Ties ties{.run = pipeline_run.empty() ? task_run : pipeline_run};
  if (assistant) {
    work.role = Role::Anchor;
    ties.anchor = pod.label(kInstance);
    work.placeholder = true;
    return Classification{std::move(work), std::move(ties)};
  }

  work.role = tied ? Role::Follower : Role::Build;
  work.job = pipeline_run.empty() && pipeline.empty() ? of_subject(lone_task_of(task_run, task))
                                                      : qualified(pipeline, pipeline_task);
  work.in_turn = containers_where(pod, [](std::string_view name) { return name.starts_with("step-"); });
  if (tied) {
    ties.anchor = selected_value(*tie, kInstance);
    work.anchor_term = static_cast<std::uint32_t>(tie - pod.affinity.begin());
  }
  return Classification{std::move(work), std::move(ties)};
}

}  // namespace stepdown::engines
