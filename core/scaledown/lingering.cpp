#include "core/scaledown/lingering.hpp"

namespace stepdown {

void Lingering::observe(std::span<const Symbol> nodes_with_builds, Duration linger_time, Time now) {
  if (!every_node_until_) every_node_until_ = now + linger_time;
  std::erase_if(until_, [&](const auto& entry) { return entry.second && *entry.second < now; });
  for (auto& [node, time] : until_) {
    if (!time) time = now + linger_time;
  }
  for (const Symbol& node : nodes_with_builds) until_[node].reset();
}

Time Lingering::until(const Node& node) const {
  const auto found = until_.find(node.name);
  return (found != until_.end() ? found->second : every_node_until_).value_or(Time{});
}

}  // namespace stepdown
