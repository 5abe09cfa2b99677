#pragma once

// The Nodes of Compute Engine and GKE.

#include <cstdint>
#include <optional>
#include <string_view>

#include "core/machine/machine.hpp"

namespace stepdown {

inline const Symbol kGkeGpuLabel = "cloud.google.com/gke-accelerator";
inline const Symbol kGkeMaxPodsLabel = "cloud.google.com/gke-max-pods-per-node";
// GKE puts it on every node that has GPUs.
inline const Taint kGkeGpuTaint{"nvidia.com/gpu", "present", Effect::NoSchedule};

// "us-central1" of "us-central1-a".
[[nodiscard]] std::string google_region(std::string_view zone);
// "n2" of "n2-standard-8".
[[nodiscard]] std::string_view google_family(std::string_view machine_type);
[[nodiscard]] Symbol google_arch(std::string_view machine_type);
// A type whose name spells out its size: "n2-custom-8-16384".
[[nodiscard]] std::optional<MachineType> custom_machine_type(std::string_view name);

// The cores that the machine shows with this many threads on each physical one. 0 threads: as many as it has.
[[nodiscard]] int cores_with_threads(const MachineType& type, int threads_per_core);

// Whether the type's family can attach such a disk as "pd-ssd". False for a family that we do not know.
[[nodiscard]] bool attaches_disk_type(std::string_view machine_type, std::string_view disk_type);
// The labels by which GKE tells the same to the scheduler.
[[nodiscard]] Labels gke_disk_type_labels(std::string_view machine_type);

// How many of nvidia.com/gpu a GKE node with these labels advertises for each card.
[[nodiscard]] int gke_gpus_per_card(const Labels& labels);

// A node of a pool that GKE would make to this spec. Throws Error for a bad spec or a label that contradicts it.
[[nodiscard]] Node gke_node(const MachineSpec& spec);

enum class NodeImage : std::uint8_t { Cos, Ubuntu, Windows };

// What an instance template says about the kubelet that it starts.
struct KubeletSetup {
  NodeImage image = NodeImage::Cos;
  std::optional<Resources> reserved;  // absent: allocatable equals capacity
  Quantity eviction_memory = Quantity::units(100 * kMiB);
  double eviction_disk_share = 0.1;
  int local_ssds = 0;     // that hold ephemeral storage in place of the boot disk
  ResourceList extended;  // huge pages too
};

// A node of a managed instance group. Generic labels win over the spec's. Throws Error for a bad spec.
[[nodiscard]] Node gce_node(const MachineSpec& spec, const KubeletSetup& kubelet);

}  // namespace stepdown
