#pragma once

#include "core/model/node.hpp"

namespace stepdown {

// A ready Linux node that reserves nothing. It holds 110 pods and is amd64, unless the arguments say otherwise.
[[nodiscard]] NodePtr plain_template_node(const Symbol& name, ResourceList capacity, Labels labels,
                                          std::vector<Taint> taints);

}  // namespace stepdown
