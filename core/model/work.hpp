#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/engine.hpp"
#include "core/model/placement.hpp"

namespace stepdown {

enum class Role : std::uint8_t {
  None,      // no CI engine's pod
  Build,     // does work that an eviction would lose
  Anchor,    // decides on which node its followers run
  Follower,  // a build that must join its anchor
  Runner,    // takes a job when one comes, and until then is idle; the pod does not show which
  Service,   // part of the engine itself, which makes it again if it is evicted
};

struct DaemonAddress {
  Symbol ns;    // empty: that of its client
  Symbol name;  // of a pod or a Service; empty if there is no daemon
  bool is_pod = false;

  bool operator==(const DaemonAddress&) const = default;
};

// What a pod is to its CI engine. It is the same for every build of a job, so they can share it. Names hold within the
// pod's namespace, and are empty where the pod does not show them.
struct Work {
  Engine engine = Engine::None;
  Role role = Role::None;
  bool placeholder = false;  // an anchor that does no work itself
  bool may_lead = false;     // a follower that is its run's anchor while it is the first of the run's pods
  Symbol job;                // what recurs: the same task of the same pipeline
  Symbol run_kind;           // what recurs of a run: its pipeline or scale set
  // Which of its affinity terms ties a follower to its anchor, unless the follower names the node instead.
  std::optional<std::uint32_t> anchor_term;
  std::vector<Symbol> in_turn;  // containers that start together but work one after another, in the spec's order
  // Work that no build pod shows.
  Engine manages = Engine::None;  // the pod drives this engine's jobs, which run in other pods
  bool builds_images = false;     // the pod is a BuildKit or Dagger daemon
  bool result_unread = false;     // its engine has yet to read how it ended
  DaemonAddress daemon;           // to which it hands its image builds

  [[nodiscard]] bool may_be_anchor() const { return role == Role::Anchor || may_lead; }
  bool operator==(const Work&) const = default;
};

// The names that tie a pod to one run.
struct Ties {
  Symbol run;     // one PipelineRun, Workflow or runner's job
  Symbol anchor;  // the same on an anchor and on its followers
  Symbol runner;  // the EphemeralRunner through which the pod can be dismissed

  bool operator==(const Ties&) const = default;
};

// core/engines works it out.
struct Classification {
  Work work;
  Ties ties;
};

[[nodiscard]] std::string_view name_of(Role role);
// What to look for in the engine's own pages: "gitlab job 12/test, run 4711". Empty for a pod of no engine.
[[nodiscard]] std::string job_in_words(const Work& work, const Symbol& run);
// "ci/runner-x7k2p (gitlab job 12/test, run 4711)", from the name and those words.
[[nodiscard]] std::string with_job(std::string_view pod, std::string_view job);

}  // namespace stepdown
