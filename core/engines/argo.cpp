#include "core/engines/engines.hpp"
#include "core/engines/names.hpp"

namespace stepdown::engines {
namespace {

// A node is named WORKFLOW.TASK or WORKFLOW[0].STEP, with "(2)" after anything that is on its third attempt.
std::string step_of(std::string_view node, std::string_view workflow) {
  if (!node.starts_with(workflow)) return {};
  node.remove_prefix(workflow.size());
  std::string step;
  while (!node.empty()) {
    const std::size_t end = node.front() == '(' ? node.find_first_not_of("0123456789", 1) : std::string_view::npos;
    const bool attempt = end != std::string_view::npos && node[end] == ')';
    if (!attempt) step += node.front();
    node.remove_prefix(attempt ? end + 1 : 1);
  }
  return step;
}

}  // namespace

std::optional<Work> argo(const PodMetadata& pod) {
  const std::string workflow = pod.label("workflows.argoproj.io/workflow");
  if (workflow.empty()) return std::nullopt;
  // The template's label is on the pod only if the user has put it there.
  std::string kind = pod.label("workflows.argoproj.io/workflow-template");
  if (kind.empty()) kind = without_generated_suffix(workflow);
  return Work{.engine = Engine::Argo,
              .role = Role::Build,
              .job = kind + step_of(pod.annotation("workflows.argoproj.io/node-name"), workflow),
              .run = workflow,
              .run_kind = kind,
              .result_unread = pod.label("workflows.argoproj.io/completed") == "false"};
}

}  // namespace stepdown::engines
