#include "core/model/work.hpp"

namespace stepdown {

std::string_view name_of(Engine engine) {
  switch (engine) {
    case Engine::Tekton: return "tekton";
    case Engine::Arc: return "arc";
    case Engine::ArcLegacy: return "arc-legacy";
    case Engine::GitLab: return "gitlab";
    case Engine::Argo: return "argo";
    case Engine::Jenkins: return "jenkins";
    case Engine::Prow: return "prow";
    case Engine::Buildkite: return "buildkite";
    case Engine::Woodpecker: return "woodpecker";
    case Engine::Job: return "job";
    case Engine::Annotated: return "annotated";
    case Engine::None: break;
  }
  return "none";
}

std::string_view name_of(Role role) {
  switch (role) {
    case Role::Build: return "build";
    case Role::Anchor: return "anchor";
    case Role::Follower: return "follower";
    case Role::Runner: return "runner";
    case Role::Service: return "service";
    case Role::None: break;
  }
  return "none";
}

}  // namespace stepdown
