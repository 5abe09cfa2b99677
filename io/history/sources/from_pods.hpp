#pragma once

#include <stop_token>
#include <string>

#include "io/history/sources/gathered.hpp"
#include "io/kube/client.hpp"

namespace stepdown::history {

// The finished builds that the cluster still holds, and those that end while it watches for so long, or until it is
// stopped. An empty `ns` is all of them. Throws Error if pods cannot be listed.
[[nodiscard]] Gathered gather_from_pods(const kube::Client& client, const std::string& ns, Duration watch,
                                        const std::stop_token& stop);

}  // namespace stepdown::history
