#pragma once

#include <optional>
#include <string>
#include <vector>

#include "controller/providers/aws/resources.hpp"
#include "io/codec/json.hpp"

namespace stepdown::aws {

[[nodiscard]] GroupOptions options_of(const Asg& group);

// What the other APIs say of a group's machines. Any part may be missing.
struct Machines {
  std::vector<MachineType> types;  // one without cores is known only by name
  std::int64_t disk_bytes = 0;
  std::optional<Image> image;
  Json node_group;  // EKS's description, if the group is one of its
};

// A warning for each template tag whose value cannot be read. Those are skipped, as by Cluster Autoscaler.
[[nodiscard]] std::vector<std::string> skipped_tags(const Asg& group, Json node_group);

// A node of the group's first zone, with the labels of its first type, and no more of any resource than each of its
// types has. Throws Error.
[[nodiscard]] NodePtr template_node_of(const Asg& group, const Machines& machines);

}  // namespace stepdown::aws
