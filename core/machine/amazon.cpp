#include "core/machine/amazon.hpp"

#include <algorithm>
#include <charconv>
#include <map>

namespace stepdown {
namespace {

// EKS adds a request for one to every Windows pod.
const Symbol kWindowsAddress = "vpc.amazonaws.com/PrivateIPv4Address";

// Sizes double from "nano" to "xlarge", and then are multiples of that. Returns sixteenths of "large", or 0.
int size_in_nanos(std::string_view size) {
  static const std::map<std::string_view, int> kNamed{{"nano", 1},   {"micro", 2},  {"small", 4},
                                                      {"medium", 8}, {"large", 16}, {"xlarge", 32}};
  if (const auto named = kNamed.find(size); named != kNamed.end()) return named->second;
  std::uint8_t multiple = 0;
  const char* rest = std::from_chars(size.begin(), size.end(), multiple).ptr;
  return std::string_view{rest, size.end()} == "xlarge" ? 32 * multiple : 0;
}

}  // namespace

std::string aws_region(std::string_view zone) {
  constexpr std::string_view kDigits = "0123456789";
  return std::string{zone.substr(0, zone.find_first_not_of(kDigits, zone.find_first_of(kDigits)))};
}

void set_pod_limits(MachineType& type, int interfaces, int addresses_each) {
  constexpr int kBeyondAnyType = 1000;
  type.addressable_pods = std::min(interfaces, kBeyondAnyType) * (std::min(addresses_each, kBeyondAnyType) - 1) + 2;
  type.addresses_per_interface = addresses_each;
  type.max_pods = std::min(type.addressable_pods, type.cores > 30 ? 250 : 110);
}

std::optional<MachineType> estimate_instance_type(const std::string& name) {
  // "c7gd.4xlarge": a class, a generation, letters of which a first "g" means Graviton, and a size.
  static const std::map<char, int> kGibPerCore{{'c', 2}, {'m', 4}, {'t', 4}, {'r', 8}};
  const std::size_t dot = name.find('.');
  if (dot == std::string::npos || dot < 2 || !kGibPerCore.contains(name[0])) return std::nullopt;
  const bool burstable = name[0] == 't';
  const int nanos = size_in_nanos(std::string_view{name}.substr(dot + 1));
  if (name[1] < (burstable ? '3' : '5') || name[1] > '9' || nanos == 0)
    return std::nullopt;  // older ones are irregular
  return MachineType{.name = name,
                     .cores = std::max(nanos / 8, burstable ? 2 : 1),
                     .memory_bytes = kGiB / 8 * nanos * kGibPerCore.at(name[0]),
                     .arch = name[2] == 'g' ? "arm64" : "amd64"};
}

Node ec2_node(const MachineSpec& spec, const ResourceList& allocatable, KubeletReserve reserve) {
  check_spec(spec);
  Resources capacity = advertised_resources(spec);
  // The hypervisor and the kernel take 1.7 to 5.3%. We allow the least: a node that proves too small is learned from,
  // whereas a pod that we wrongly turn down never gets one.
  capacity.memory = Quantity::units(spec.type.memory_bytes * 983 / 1000 / kMiB * kMiB);
  if (const Quantity* stated = allocatable.find(kPods)) capacity.pods = *stated;
  if (spec.os == "windows") {
    // Its pods get the secondary addresses of a single interface.
    const int addresses = spec.type.addresses_per_interface;
    capacity.set(kWindowsAddress, addresses > 0 ? Quantity::units(addresses - 1) : capacity.pods);
  }

  Resources withheld{.memory = Quantity::units(100 * kMiB),
                     .ephemeral_storage = Quantity::units(capacity.ephemeral_storage.to_units() / 10)};
  if (reserve == KubeletReserve::Eks) {
    // EKS's images reserve for every pod that could have an address, even where the kubelet admits fewer.
    const Quantity pods = std::max(capacity.pods, Quantity::units(spec.type.addressable_pods));
    withheld += {.cpu = reserved_cpu(spec.type.cores),
                 .memory = pods * (11 * kMiB) + Quantity::units(255 * kMiB),
                 .ephemeral_storage = Quantity::units(kGiB)};
  }
  Labels labels = generic_labels(spec, aws_region(spec.zone));
  labels["topology.ebs.csi.aws.com/zone"] = spec.zone;
  Node node = ready_node(spec, merge_labels(std::move(labels), spec.labels), capacity, withheld);
  for (const auto& [resource, amount] : allocatable) {
    node.allocatable.set(resource, amount);
    node.capacity.set(resource, std::max(amount, node.capacity.get(resource)));
  }
  return node;
}

}  // namespace stepdown
