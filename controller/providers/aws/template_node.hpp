#pragma once

#include <vector>

#include "controller/providers/aws/resources.hpp"
#include "io/codec/json.hpp"

namespace stepdown::aws {

[[nodiscard]] GroupOptions options_of(const Asg& group);

// A node of the group's first zone, with the labels of its first type, and no more of any resource than each of its
// types has. `node_group` is EKS's description, if the group is one of its. Throws Error.
[[nodiscard]] NodePtr template_node_of(const Asg& group, const std::vector<MachineType>& types, std::int64_t disk_bytes,
                                       Json node_group);

}  // namespace stepdown::aws
