#pragma once

#include <algorithm>
#include <vector>

#include "core/model/objects.hpp"

namespace stepdown {

// The extended resources that no node advertises, and that pods get from a DeviceClass instead.
[[nodiscard]] inline std::vector<Symbol> find_device_resources(const Objects& objects) {
  std::vector<Symbol> resources;
  for (const auto& device_class : objects.device_classes) {
    const Symbol& resource = device_class->extended_resource;
    const auto advertises = [&](const NodePtr& node) { return node->allocatable.get(resource) > Quantity{}; };
    if (!resource.empty() && std::ranges::none_of(objects.nodes, advertises)) resources.push_back(resource);
  }
  return resources;
}

}  // namespace stepdown
