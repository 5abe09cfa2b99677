#pragma once

#include <memory>
#include <optional>
#include <string>

#include "core/scaleup/policy.hpp"
#include "io/kube/cache.hpp"
#include "io/kube/events.hpp"

namespace stepdown {

// The priority expander's ConfigMap. While it is missing or invalid, the expander prefers no group.
class PriorityWatch {
 public:
  PriorityWatch(const kube::Client& client, std::string ns);

  [[nodiscard]] bool synced() const { return cache_.synced(); }
  // Reads the ConfigMap again if it has changed. Returns an event if it is now invalid.
  [[nodiscard]] std::optional<kube::Event> update(GroupPriorities& priorities);

 private:
  std::string ns_;
  kube::Cache<std::string> cache_;
  std::shared_ptr<const std::string> read_;
};

}  // namespace stepdown
