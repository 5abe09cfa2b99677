#pragma once

// The small notations that providers share, in flags, tags and annotations. Bad text throws an Error that quotes it.

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/cluster/group.hpp"

namespace stepdown {

// The parts that are not blank, without the white space around them.
[[nodiscard]] std::vector<std::string_view> split(std::string_view text, char separator);

// A whole number, 0 or more. `what` names it in the error.
[[nodiscard]] int parse_count(std::string_view text, std::string_view what);

// "k=v,k=v"
[[nodiscard]] Labels parse_labels(std::string_view text);
// "k=v:Effect,k:Effect"
[[nodiscard]] std::vector<Taint> parse_taints(std::string_view text);

struct NodeRange {
  int min = 0;
  int max = 0;
  std::string name;
  bool operator==(const NodeRange&) const = default;
};

// A value of --nodes, "MIN:MAX:NAME". The name may contain colons.
[[nodiscard]] NodeRange parse_node_range(std::string_view text);

// `value_of("scaledownunneededtime")` gives that option's text, or "". As in Cluster Autoscaler a bad value is passed
// over, and the flag's value applies.
[[nodiscard]] GroupOptions parse_group_options(const std::function<std::string(std::string_view option)>& value_of);

}  // namespace stepdown
