#pragma once

// Finds the controller that is running in a cluster, by the status ConfigMap that its leader keeps.

#include <optional>
#include <string>
#include <vector>

#include "core/loop/loop.hpp"
#include "core/model/time.hpp"
#include "io/kube/client.hpp"

namespace stepdown {

struct RunningController {
  std::string ns;
  std::string config_map;
  Time heard_from;
  bool alive = false;  // heard from as lately as one that runs would be
  ControllerRole role = ControllerRole::Observe;
  bool has_provider = false;
  std::vector<std::string> flags;  // those that decide, each as "--name=value"
  std::string overview;            // these three as in the ConfigMap, where the last two may be missing
  std::string groups;
  std::string scale_up;
};

// All that have led in this namespace or, if it is empty, in any. Throws StatusError.
[[nodiscard]] std::vector<RunningController> list_controllers(const kube::Client& client, const std::string& ns,
                                                              Time now);

// The last one that was heard from, in this namespace or, if it is empty, in any.
// Throws StatusError, or a UsageError if several namespaces have one that is alive.
[[nodiscard]] std::optional<RunningController> find_running_controller(const kube::Client& client,
                                                                       const std::string& ns, Time now);

}  // namespace stepdown
