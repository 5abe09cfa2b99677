#include "core/model/work.hpp"

namespace stepdown {

namespace {

struct EngineTraits {
  std::string_view name;
  Duration patience = 30min;
};

EngineTraits traits_of(Engine engine) {
  switch (engine) {
    case Engine::Tekton: return {"tekton"};  // a task's hour runs while its pod waits
    case Engine::Arc: return {"arc", 12h};   // GitHub cancels a job that has queued for a day
    case Engine::ArcLegacy: return {"arc-legacy", 12h};
    case Engine::GitLab: return {"gitlab", 150s};
    case Engine::Argo: return {"argo"};
    case Engine::Jenkins: return {"jenkins", 14min};
    case Engine::Prow: return {"prow", 4min};
    case Engine::Buildkite: return {"buildkite", 12min};
    case Engine::Woodpecker: return {"woodpecker"};
    case Engine::Job: return {"job"};
    case Engine::Annotated: return {"annotated"};
    case Engine::None: break;
  }
  return {"none"};
}

}  // namespace

Duration patience_of(Engine engine) { return traits_of(engine).patience; }

std::string_view name_of(Engine engine) { return traits_of(engine).name; }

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
