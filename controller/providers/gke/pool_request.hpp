#pragma once

#include <string>

#include "controller/providers/gke/cluster.hpp"

namespace stepdown::gke {

// The body of a request for an empty pool whose nodes would be like this one from a GkeCatalog.
[[nodiscard]] std::string pool_request(const Node& template_node, const PoolDefaults& defaults);

}  // namespace stepdown::gke
