#pragma once

// Tells what work an eviction would lose, and since when that has run.

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/model/symbol.hpp"
#include "core/model/time.hpp"
#include "io/codec/json.hpp"

namespace stepdown::webhook {

// All that the guard keeps of a pod.
struct GuardedPod {
  enum class Kind : std::uint8_t {
    Other,
    Placeholder,  // does no work, but its followers do
    Follower,
    Runner,  // may wait for hours before its job comes
    JobPod,  // shows that a runner has a job
  };

  std::string uid;
  Symbol ns;
  Kind kind = Kind::Other;
  Symbol tie;     // the same on a placeholder and its followers, and on a runner and its job's pods
  Symbol runner;  // its EphemeralRunner
  Time started;
  bool is_build = false;  // it has a node, and nothing says that it may be evicted
  bool operator==(const GuardedPod&) const = default;
};

// All that the guard keeps of an EphemeralRunner.
struct GuardedRunner {
  std::string uid;
  std::optional<Time> job_started;  // absent while it is idle
  bool operator==(const GuardedRunner&) const = default;
};

[[nodiscard]] GuardedPod decode_guarded_pod(Json pod);
// `previous` is the last version of that name, or null.
[[nodiscard]] GuardedRunner decode_guarded_runner(Json runner, const GuardedRunner* previous, Time now);

using GuardedPods = std::vector<std::shared_ptr<const GuardedPod>>;

// When the work began that evicting `pod` would lose; nothing if there is none. `runner` is the pod's EphemeralRunner,
// or null if that is not known. `all_pods` is called only for a placeholder or a runner.
[[nodiscard]] std::optional<Time> work_started(const GuardedPod& pod, const GuardedRunner* runner,
                                               const std::function<GuardedPods()>& all_pods);

}  // namespace stepdown::webhook
