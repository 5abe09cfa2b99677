#pragma once

// A machine that does not exist yet, and what every cloud's Node for it has in common.

#include <cstdint>
#include <string>
#include <vector>

#include "core/model/node.hpp"

namespace stepdown {

inline const Symbol kArchLabel = "kubernetes.io/arch";
inline const Symbol kOsLabel = "kubernetes.io/os";
inline const Symbol kInstanceTypeLabel = "node.kubernetes.io/instance-type";
inline const Symbol kZoneLabel = "topology.kubernetes.io/zone";
inline const Symbol kNvidiaGpu = "nvidia.com/gpu";

inline constexpr std::int64_t kMiB = std::int64_t{1} << 20;
inline constexpr std::int64_t kGiB = std::int64_t{1} << 30;

struct Gpus {
  Symbol type;  // "nvidia-l4"; may be unknown
  int count = 0;
  bool operator==(const Gpus&) const = default;
};

// As the cloud advertises it.
struct MachineType {
  std::string name;
  int cores = 0;
  std::int64_t memory_bytes = 0;
  Symbol arch = "amd64";
  Gpus gpus;
  int max_pods = 110;
  int addressable_pods = 0;         // on EC2, those that its network interfaces would allow
  int addresses_per_interface = 0;  // on EC2
};

struct MachineSpec {
  Symbol node_name = "template";
  MachineType type;
  std::string zone;
  Symbol os = "linux";
  std::int64_t disk_bytes = 0;  // 0: unknown, and the Node has no ephemeral storage
  Labels labels;
  std::vector<Taint> taints;
};

// Throws an Error that names the part of the spec that is missing or out of range.
void check_spec(const MachineSpec& spec);

// What the kubelet and the cloud put on every node, under today's keys and the old ones.
[[nodiscard]] Labels generic_labels(const MachineSpec& spec, const Symbol& region);

// Both sets. Throws an Error that names both values if they disagree on a key.
[[nodiscard]] Labels merge_labels(Labels generic, const Labels& stated);

// The kube-reserved CPU of GKE and of EKS.
[[nodiscard]] Quantity reserved_cpu(int cores);

// The machine's cores, memory, GPUs, pods and disk, with nothing taken off.
[[nodiscard]] Resources advertised_resources(const MachineSpec& spec);

// A ready Node. Allocatable is capacity less `withheld`, and never below zero.
[[nodiscard]] Node ready_node(const MachineSpec& spec, Labels labels, const Resources& capacity,
                              const Resources& withheld);

}  // namespace stepdown
