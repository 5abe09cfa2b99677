#pragma once

#include "io/kube/client.hpp"

namespace stepdown {

// A pod that a webhook gated at an offer's last moment has been stored by then.
inline constexpr Duration kTimeForAdmissions = 5s;

struct ReleasedRuns {
  std::size_t nodes = 0;
  std::size_t pods = 0;
  std::vector<std::string> faults;  // one for each pod or node that could not be changed
};

// For when no controller does it: opens every closed node, lifts our gate from every pod, and deletes our placeholders.
// It ends early once `is_wanted` says no. Throws Error if it cannot list them.
[[nodiscard]] ReleasedRuns release_runs(const kube::Client& client, const std::function<bool()>& is_wanted,
                                        const kube::Call& call);

}  // namespace stepdown
