#pragma once

// A node stays a while after its last build, so that the build's log can be read and its run's next pod finds the node.

#include <optional>
#include <span>
#include <unordered_map>

#include "core/model/node.hpp"

namespace stepdown {

class Lingering {
 public:
  void observe(std::span<const Symbol> nodes_with_builds, Duration linger_time, Time now);

  // For a node that has no build now. The time may be past.
  [[nodiscard]] Time until(const Node& node) const;

 private:
  std::optional<Time> every_node_until_;  // any of them may have had a build just before our first pass
  std::unordered_map<Symbol, std::optional<Time>> until_;  // no time while the node has builds
};

}  // namespace stepdown
