#include "core/engines/classify.hpp"

#include <array>

#include "core/engines/engines.hpp"

namespace stepdown {
namespace {

struct Recognizer {
  std::optional<Classification> (*recognize)(const PodMetadata&);
  // A pod that has one of these labels may be the engine's, so the chart sends it to the webhook.
  std::array<std::string_view, 3> marker_labels;
};

// Plain Jobs come last, because Buildkite and ARC's hooks make Jobs too.
constexpr auto kRecognizers = std::to_array<Recognizer>({
    {engines::tekton, {"tekton.dev/taskRun", "tekton.dev/task", "tekton.dev/pipelineTask"}},
    {engines::arc, {"actions-ephemeral-runner", "actions-runner", "runner-pod"}},
    {engines::gitlab, {"job.runner.gitlab.com/pod"}},
    {engines::argo, {"workflows.argoproj.io/workflow"}},
    {engines::jenkins, {"jenkins/label"}},
    {engines::prow, {"prow.k8s.io/job", "created-by-prow"}},
    {engines::buildkite, {"buildkite.com/job-uuid"}},
    {engines::woodpecker, {"woodpecker-ci.org/task-uuid"}},
    {engines::job, {"batch.kubernetes.io/job-name"}},
});

Classification by_engine(const PodMetadata& pod) {
  for (const Recognizer& engine : kRecognizers) {
    if (std::optional<Classification> found = engine.recognize(pod)) return std::move(*found);
  }
  return {};
}

}  // namespace

Classification classify(const PodMetadata& pod) {
  Classification found = by_engine(pod);
  engines::apply_annotations(pod, found.work, found.ties);
  engines::add_helpers(pod, found.work);
  return found;
}

std::vector<std::string_view> marker_labels() {
  std::vector<std::string_view> labels;
  for (const Recognizer& engine : kRecognizers) {
    for (const std::string_view label : engine.marker_labels) {
      if (!label.empty()) labels.push_back(label);
    }
  }
  return labels;
}

}  // namespace stepdown
