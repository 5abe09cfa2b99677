#include "core/engines/engines.hpp"
#include "core/engines/names.hpp"

namespace stepdown::engines {
namespace {

// A node is named WORKFLOW.TASK or WORKFLOW[0].STEP. Brackets follow anything that is retried, as in "test(2)", and
// hold a loop's item, as in "test(1:3f2a9c1)". Neither recurs.
std::string step_of(std::string_view node, std::string_view workflow) {
  if (!node.starts_with(workflow)) return {};
  std::string step;
  int depth = 0;
  for (const char letter : node.substr(workflow.size())) {
    if (letter == '(') ++depth;
    if (depth == 0) step += letter;
    if (letter == ')' && depth > 0) --depth;
  }
  return step;
}

}  // namespace

std::optional<Classification> argo(const PodMetadata& pod) {
  const std::string workflow = pod.label("workflows.argoproj.io/workflow");
  if (workflow.empty()) return std::nullopt;
  // The template's label is on the pod only if the user has put it there.
  std::string kind = pod.label("workflows.argoproj.io/workflow-template");
  if (kind.empty()) kind = without_generated_suffix(workflow);
  return Classification{{.engine = Engine::Argo,
                         .role = Role::Build,
                         .job = kind + step_of(pod.annotation("workflows.argoproj.io/node-name"), workflow),
                         .run_kind = kind,
                         .result_unread = pod.label("workflows.argoproj.io/completed") == "false"},
                        {.run = workflow}};
}

}  // namespace stepdown::engines
