#include "core/machine/google.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace stepdown {
namespace {

std::string_view family_of(std::string_view machine_type) { return machine_type.substr(0, machine_type.find('-')); }

bool shares_cores(std::string_view type) {
  return type == "e2-micro" || type == "e2-small" || type == "e2-medium" || type.starts_with("e2-custom-m") ||
         type.starts_with("e2-custom-small");
}

std::int64_t share_of(std::int64_t bytes, double share, double plus_gib = 0) {
  return static_cast<std::int64_t>(std::ceil(static_cast<double>(bytes) * share) + std::ceil(plus_gib * kGiB));
}

// The kernel's page tables and code, and on larger machines its bounce buffers.
std::int64_t kernel_memory(std::int64_t memory) {
  return memory / 64 + 16 * kMiB + (memory > 3 * kGiB ? 64 * kMiB : 0);
}

// With the corrections that Cluster Autoscaler 1.34 makes for each image.
std::int64_t kernel_memory(const MachineType& type, NodeImage image) {
  if (image == NodeImage::Windows) return 0;
  const std::int64_t memory = type.memory_bytes;
  const std::int64_t bytes =
      kernel_memory(memory) + (memory <= 8 * kGiB ? 8 * kMiB : 0) + std::min(memory * 175 / 100'000, 248 * kMiB);
  if (image == NodeImage::Ubuntu) return bytes + 4 * kMiB;
  return type.arch == "arm64" ? std::llround(static_cast<double>(bytes) * 0.9971) : bytes;
}

std::int64_t reserved_memory(std::int64_t memory) {
  struct Bracket {
    std::int64_t from_mib, to_mib, percent;
  };
  constexpr std::array<Bracket, 5> kBrackets{
      {{0, 4000, 25}, {4000, 8000, 20}, {8000, 16000, 10}, {16000, 128000, 6}, {128000, INT64_MAX, 2}}};
  const std::int64_t mib = memory / kMiB;
  if (mib <= 1000) return 255 * kMiB;
  std::int64_t hundredths = 0;
  for (const auto [from, to, percent] : kBrackets) hundredths += (std::clamp(mib, from, to) - from) * percent;
  return hundredths / 100 * kMiB;
}

// What is left of a boot disk after the image's partitions and the file system.
std::int64_t usable_disk(std::int64_t disk, NodeImage image) {
  const std::int64_t overhead = image == NodeImage::Ubuntu ? share_of(disk, 0.03083, 0.171)  //
                                                           : share_of(disk, 0.015635, 4.148);
  return std::max<std::int64_t>(0, disk - std::min(100 * kMiB, share_of(disk, 0.001)) - overhead);
}

Labels google_labels(const MachineSpec& spec) {
  Labels labels = generic_labels(spec, google_region(spec.zone));
  labels["topology.gke.io/zone"] = spec.zone;
  return labels;
}

}  // namespace

std::string google_region(std::string_view zone) { return std::string{zone.substr(0, zone.rfind('-'))}; }

Symbol google_arch(std::string_view machine_type) {
  const std::string_view family = family_of(machine_type);
  return family == "t2a" || family == "c4a" || family == "n4a" || family == "a4x" ? "arm64" : "amd64";
}

std::optional<MachineType> custom_machine_type(std::string_view name) {
  constexpr std::string_view kMark = "custom-";
  const std::size_t mark = name.find(kMark);
  if (mark == std::string_view::npos) return std::nullopt;
  const std::string_view size = name.substr(mark + kMark.size());
  const std::size_t dash = size.find('-');
  if (dash == std::string_view::npos) return std::nullopt;

  int cores = shares_cores(name) ? 2 : 0;
  int mib = 0;
  std::from_chars(size.begin(), size.begin() + dash, cores);
  std::from_chars(size.begin() + dash + 1, size.end(), mib);
  if (cores <= 0 || mib <= 0) return std::nullopt;
  return MachineType{std::string{name}, cores, mib * kMiB, google_arch(name)};
}

Node gke_node(const MachineSpec& spec) {
  check_spec(spec);
  const MachineType& type = spec.type;
  const std::int64_t disk = usable_disk(spec.disk_bytes, NodeImage::Cos);
  Resources capacity = advertised_resources(spec);
  capacity.memory -= Quantity::units(kernel_memory(type.memory_bytes));
  capacity.ephemeral_storage = Quantity::units(disk);

  const std::int64_t reserved_disk = std::min({spec.disk_bytes / 2, share_of(spec.disk_bytes, 0.35, 6), 100 * kGiB});
  const Resources withheld{.cpu = shares_cores(type.name) ? Quantity::millis(1060) : reserved_cpu(type.cores),
                           .memory = Quantity::units(reserved_memory(type.memory_bytes) + 100 * kMiB),
                           .ephemeral_storage = Quantity::units(reserved_disk + share_of(disk, 0.1))};

  Labels labels = google_labels(spec);
  if (!type.gpus.type.empty()) labels[kGkeGpuLabel] = type.gpus.type;
  return ready_node(spec, merge_labels(std::move(labels), spec.labels), capacity, withheld);
}

Node gce_node(const MachineSpec& spec, const KubeletSetup& kubelet) {
  check_spec(spec);
  // The file system takes a little under 2% of local SSDs, however many there are.
  const std::int64_t disk =
      kubelet.local_ssds > 0 ? 375 * kGiB * 98 / 100 * kubelet.local_ssds : usable_disk(spec.disk_bytes, kubelet.image);
  Resources capacity = advertised_resources(spec);
  capacity.memory -= Quantity::units(kernel_memory(spec.type, kubelet.image));
  capacity.ephemeral_storage = Quantity::units(disk);
  for (const auto& [resource, amount] : kubelet.extended) capacity.set(resource, amount);

  Resources withheld;
  if (kubelet.reserved) {
    withheld = *kubelet.reserved;
    withheld.memory += kubelet.eviction_memory;
    withheld.ephemeral_storage += Quantity::units(share_of(disk, kubelet.eviction_disk_share));
  }
  Labels labels = google_labels(spec);
  labels.fill_from(spec.labels);
  return ready_node(spec, std::move(labels), capacity, withheld);
}

}  // namespace stepdown
