#include "core/machine/amazon.hpp"

#include <algorithm>

namespace stepdown {

std::string aws_region(std::string_view zone) {
  constexpr std::string_view kDigits = "0123456789";
  return std::string{zone.substr(0, zone.find_first_not_of(kDigits, zone.find_first_of(kDigits)))};
}

void set_pod_limits(MachineType& type, int interfaces, int addresses_each) {
  constexpr int kBeyondAnyType = 1000;
  type.addressable_pods = std::min(interfaces, kBeyondAnyType) * (std::min(addresses_each, kBeyondAnyType) - 1) + 2;
  type.max_pods = std::min(type.addressable_pods, type.cores > 30 ? 250 : 110);
}

Node eks_node(const MachineSpec& spec, const ResourceList& stated) {
  check_spec(spec);
  Resources capacity = advertised_resources(spec);
  // AWS does not say what the hypervisor and the kernel take. Karpenter allows 7.5% for them, and so do we.
  capacity.memory = Quantity::units(spec.type.memory_bytes * 925 / 1000 / kMiB * kMiB);
  for (const auto& [resource, amount] : stated) capacity.set(resource, amount);

  // EKS's images reserve for every pod that could have an address, even where the kubelet admits fewer.
  const Quantity pods = std::max(capacity.pods, Quantity::units(spec.type.addressable_pods));
  const Resources withheld{
      .cpu = reserved_cpu(spec.type.cores),
      .memory = pods * (11 * kMiB) + Quantity::units((255 + 100) * kMiB),
      .ephemeral_storage = Quantity::units(kGiB + capacity.ephemeral_storage.to_units() / 10),
  };
  Labels labels = generic_labels(spec, aws_region(spec.zone));
  labels["topology.ebs.csi.aws.com/zone"] = spec.zone;
  return ready_node(spec, merge_labels(std::move(labels), spec.labels), capacity, withheld);
}

}  // namespace stepdown
