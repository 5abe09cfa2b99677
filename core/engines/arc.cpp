#include <algorithm>

#include "core/engines/engines.hpp"

namespace stepdown::engines {
namespace {

// The container hooks put the job's pod on the runner's node, to share its work volume. The "novolume" ones copy
// files instead, and Docker's make no pod.
bool pins_its_jobs(const PodMetadata& runner) {
  const std::string hooks = runner.env("ACTIONS_RUNNER_CONTAINER_HOOKS");
  return !hooks.empty() && hooks.find("novolume") == std::string::npos && hooks.find("/docker/") == std::string::npos;
}

// GitHub picks a runner's job after the pod is made, so the set of runners is all that recurs.
Classification runner_of(Engine engine, const Symbol& set, const PodMetadata& pod) {
  const bool anchor = pins_its_jobs(pod);
  return {{.engine = engine, .role = anchor ? Role::Anchor : Role::Runner, .job = set, .run_kind = set},
          {.run = pod.name,
           .anchor = anchor ? pod.name : "",
           .runner = pod.owner_kind == "EphemeralRunner" ? pod.owner_name : ""}};
}

// A container action runs as a Job named RUNNER-step-XXXXXXXX, whose pod has no label of ARC's. The hooks cut
// RUNNER short, so that the whole has at most 63 characters.
std::string runner_of_step(const PodMetadata& pod) {
  constexpr std::string_view kStep = "-step-";
  constexpr std::size_t kDigits = 8;
  constexpr std::size_t kMaxName = 63;
  const std::string& name = pod.owner_name;
  const std::size_t at = name.rfind(kStep);
  const bool is_step = pod.owner_kind == "Job" && at != std::string::npos &&
                       name.size() == at + kStep.size() + kDigits &&
                       (name.find("-runner-") < at || name.size() == kMaxName) &&
                       name.find_first_not_of("0123456789abcdef", at + kStep.size()) == std::string::npos;
  return is_step ? name.substr(0, at) : "";
}

}  // namespace

std::optional<Classification> arc(const PodMetadata& pod) {
  if (pod.has_label("actions-ephemeral-runner") || pod.owner_kind == "EphemeralRunner") {
    return runner_of(Engine::Arc, pod.label("actions.github.com/scale-set-name"), pod);
  }
  if (pod.has_label("actions-runner")) {
    const std::string deployment = pod.label("runner-deployment-name");
    return runner_of(Engine::ArcLegacy, deployment.empty() ? pod.label("runnerset-name") : deployment, pod);
  }
  if (pod.label("app.kubernetes.io/component") == "runner-scale-set-listener") {
    return Classification{{.engine = Engine::Arc, .role = Role::Service}};
  }

  const std::string runner = pod.has_label("runner-pod") ? pod.label("runner-pod") : runner_of_step(pod);
  if (runner.empty()) return std::nullopt;
  const bool copies_files = std::ranges::count(pod.init_containers, "fs-init") > 0;
  return Classification{{.engine = Engine::Arc, .role = copies_files ? Role::Build : Role::Follower},
                        {.run = runner, .anchor = copies_files ? "" : runner}};
}

}  // namespace stepdown::engines
