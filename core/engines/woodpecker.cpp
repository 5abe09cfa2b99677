#include "core/engines/engines.hpp"
#include "core/engines/names.hpp"
#include "core/model/node.hpp"

namespace stepdown::engines {

std::optional<Classification> woodpecker(const PodMetadata& pod) {
  static constexpr std::string_view kTaskUuid = "woodpecker-ci.org/task-uuid";
  const std::string run = pod.label(kTaskUuid);
  if (run.empty()) return std::nullopt;
  const std::string repository = pod.label("woodpecker-ci.org/repo-full-name");
  const std::string workflow = pod.env("CI_WORKFLOW_NAME");
  const std::string kind = workflow.empty() ? repository : qualified(repository, workflow);
  Work work{.engine = Engine::Woodpecker,
            .role = Role::Build,
            .job = qualified(kind, pod.label("woodpecker-ci.org/step")),
            .run_kind = kind};
  // Woodpecker's manual offers this affinity, to keep a workflow's pods on one node.
  const auto tie = std::ranges::find_if(pod.affinity, [](const PodAffinityTerm& term) {
    return term.topology_key == kHostnameLabel && term.selector &&
           std::ranges::count(term.selector->requirements, Symbol{kTaskUuid}, &Requirement::key) > 0;
  });
  if (tie == pod.affinity.end()) return Classification{work, {.run = run}};
  work.role = Role::Follower;
  work.may_lead = true;
  work.anchor_term = static_cast<std::uint32_t>(tie - pod.affinity.begin());
  return Classification{work, {.run = run, .anchor = run}};
}

}  // namespace stepdown::engines
