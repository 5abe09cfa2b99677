#include "core/cluster/limits.hpp"

#include <array>

namespace stepdown {

ResourceLimits ResourceLimits::over(const ResourceLimits& defaults) const {
  ResourceLimits merged = *this;
  merged.min.fill_from(defaults.min);
  merged.max.fill_from(defaults.max);
  return merged;
}

std::optional<Symbol> gpu_resource(const Node& node) {
  static const std::array<Symbol, 5> names{"nvidia.com/gpu", "amd.com/gpu", "gpu.intel.com/xe", "habana.ai/gaudi",
                                           "microsoft.com/directx"};
  for (const Symbol& name : names) {
    if (node.allocatable.others.contains(name)) return name;
  }
  return std::nullopt;
}

bool is_virtual(const Node& node) {
  static const Symbol label = "type";
  static const Symbol taint = "virtual-kubelet.io/provider";
  return node.labels.get(label).str() == "virtual-kubelet" || node.find_taint(taint) != nullptr;
}

ResourceList limited_resources(const Node& node, const Symbol& gpu_label) {
  if (is_virtual(node)) return {};
  ResourceList amounts{{kCpu, node.capacity.cpu}, {kMemory, node.capacity.memory}};
  const Symbol* type = node.labels.find(gpu_label);
  if (const auto gpu = gpu_resource(node); gpu && type != nullptr) amounts[*type] = node.allocatable.get(*gpu);
  return amounts;
}

}  // namespace stepdown
