#pragma once

#include <optional>
#include <string>
#include <vector>

#include "controller/providers/aws/resources.hpp"
#include "controller/providers/common/syntax.hpp"

namespace stepdown::aws {

// The groups that the user wants scaled.
struct Selection {
  std::vector<NodeRange> named;
  Tags tags;  // a group must have them all; an empty value stands for any

  // From --nodes and --node-group-auto-discovery. Throws Error.
  [[nodiscard]] static Selection parse(const std::vector<std::string>& nodes,
                                       const std::vector<std::string>& discovery);

  // Absent if the group is not selected. Those of --nodes, as far as the group's own allow: AWS refuses anything else.
  [[nodiscard]] std::optional<NodeRange> bounds_of(const Asg& group) const;
};

}  // namespace stepdown::aws
