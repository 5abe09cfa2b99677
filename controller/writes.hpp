#pragma once

#include "core/loop/writes.hpp"
#include "io/kube/client.hpp"

namespace stepdown {

// Throws an Error that says what failed.
void write_to_cluster(const kube::Client& client, const ClusterWrite& write, const kube::Call& call);

}  // namespace stepdown
