#include "core/machine/machine.hpp"

#include <algorithm>

#include "core/model/error.hpp"

namespace stepdown {

void check_spec(const MachineSpec& spec) {
  // Far above any machine or disk, and low enough that no formula overflows.
  constexpr std::int64_t kMaxBytes = std::int64_t{1} << 50;
  const auto require = [](bool holds, std::string_view what) {
    if (!holds) throw Error("the machine spec needs {}", what);
  };
  require(!spec.zone.empty(), "a zone");
  require(spec.type.cores > 0, "a cpu count above 0");
  require(spec.type.memory_bytes > 0 && spec.type.memory_bytes <= kMaxBytes, "memory above 0, and at most 1Pi");
  require(spec.disk_bytes >= 0 && spec.disk_bytes <= kMaxBytes, "a disk size from 0 to 1Pi");
  require(spec.type.gpus.count >= 0, "a GPU count of 0 or more");
  require(spec.type.max_pods > 0, "a pod limit above 0");
}

Labels generic_labels(const MachineSpec& spec, const Symbol& region) {
  Labels labels{{kHostnameLabel, spec.node_name}};
  const auto add = [&](const Symbol& key, const Symbol& old_key, const Symbol& value) {
    if (value.empty()) return;
    labels[key] = value;
    labels[old_key] = value;
  };
  add(kArchLabel, "beta.kubernetes.io/arch", spec.type.arch);
  add(kOsLabel, "beta.kubernetes.io/os", spec.os);
  add(kInstanceTypeLabel, "beta.kubernetes.io/instance-type", spec.type.name);
  add("topology.kubernetes.io/region", "failure-domain.beta.kubernetes.io/region", region);
  add(kZoneLabel, "failure-domain.beta.kubernetes.io/zone", spec.zone);
  return labels;
}

Labels merge_labels(Labels generic, const Labels& stated) {
  for (const auto& [key, value] : stated) {
    if (const Symbol* fixed = generic.find(key); fixed != nullptr && *fixed != value) {
      throw Error("the label {} is given as \"{}\", but this machine has \"{}\"", key, value, *fixed);
    }
  }
  generic.fill_from(stated);
  return generic;
}

Quantity reserved_cpu(int cores) {
  // 6% of the first core, 1% of the second, 0.5% of the next two and 0.25% of the rest.
  const auto among = [&](int first, int last) -> std::int64_t { return std::clamp(cores, first, last) - first; };
  return Quantity::millis(60 * among(0, 1) + 10 * among(1, 2) + 5 * among(2, 4) + 5 * among(4, INT32_MAX) / 2);
}

Resources advertised_resources(const MachineSpec& spec) {
  Resources resources{.cpu = Quantity::units(spec.type.cores),
                      .memory = Quantity::units(spec.type.memory_bytes),
                      .ephemeral_storage = Quantity::units(spec.disk_bytes),
                      .pods = Quantity::units(spec.type.max_pods)};
  resources.set(kNvidiaGpu, Quantity::units(spec.type.gpus.count));
  return resources;
}

Node ready_node(const MachineSpec& spec, Labels labels, const Resources& capacity, const Resources& withheld) {
  Node node{.name = spec.node_name, .labels = std::move(labels), .taints = spec.taints, .ready = true};
  for (const auto& [resource, amount] : capacity.list()) {
    node.capacity.set(resource, std::max(amount, Quantity{}));
    node.allocatable.set(resource, std::max(amount - withheld.get(resource), Quantity{}));
  }
  return node;
}

}  // namespace stepdown
