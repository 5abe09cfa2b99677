#pragma once

// The events that tell how a node's replacement is going, which `retire --wait` reads back.

#include <map>
#include <string>

#include "core/scaledown/verdict.hpp"
#include "io/kube/client.hpp"
#include "io/kube/events.hpp"

namespace stepdown {

// The node has a replacement. The message stays the same while it only waits for builds.
[[nodiscard]] kube::Event replacement_event(const NodeVerdict& judged);

struct ReplacementNews {
  std::string reason;
  std::string message;

  [[nodiscard]] bool has_begun() const;
  [[nodiscard]] bool is_emptied() const;
};

// The latest of each node, by its uid. None for a user who may not list events. Throws Error.
[[nodiscard]] std::map<std::string, ReplacementNews> read_replacement_news(const kube::Client& client);

}  // namespace stepdown
