#include "core/machine/google.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

namespace stepdown {
namespace {

// The machine families that can attach each type of disk.
constexpr std::array<std::pair<std::string_view, std::string_view>, 9> kDiskTypes{{
    {"pd-standard", "a2 c2 c2d e2 g2 m1 m2 m3 n1 n2 n2d t2a t2d"},
    {"pd-balanced", "a2 a3 c2 c2d c3 c3d e2 g2 h3 m1 m2 m3 n1 n2 n2d t2a t2d z3"},
    {"pd-ssd", "a2 a3 c2 c2d c3 c3d e2 g2 m1 m2 m3 n1 n2 n2d t2a t2d z3"},
    {"pd-extreme", "a2 c2 c2d c3 e2 m1 m2 m3 n1 n2 n2d t2a"},
    {"hyperdisk-balanced", "a3 a4 a4x c3 c3d c4 c4a c4d g4 h3 h4d m1 m2 m3 m4 n4 n4a z3"},
    {"hyperdisk-balanced-high-availability", "a3 c3 c3d c4 c4a c4d e2 g4 h4d m3 n4 n4a z3"},
    {"hyperdisk-extreme", "a3 a4 a4x c3 c3d c4 c4a c4d g4 m1 m2 m3 m4 z3"},
    {"hyperdisk-throughput", "a3 c3 c3d c4 c4a e2 g2 g4 h3 m3 n2 n2d n4 n4a t2d z3"},
    {"hyperdisk-ml", "a2 a3 a4 a4x c3 c3d c4 c4a c4d g2 n4 n4a"},
}};

// `words` are separated by spaces.
bool is_among(std::string_view word, std::string_view words) {
  return fmt::format(" {} ", words).find(fmt::format(" {} ", word)) != std::string::npos;
}

// Into how many instances of a size such as "2g.10gb" a card splits. Most cards have seven slices, and for some sizes
// the memory runs out first.
int gpu_partitions(std::string_view size) {
  if (size.find(".me") != std::string_view::npos) return 1;  // takes the card's media engines
  if (size.starts_with("1g.")) return is_among(size.substr(3, 4), "20gb 24gb 35gb 45gb 47gb") ? 4 : 7;
  if (size.starts_with("2g.")) return size.starts_with("2g.48gb") ? 2 : 3;
  return size.starts_with("3g.") ? 2 : 1;
}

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

std::string_view google_family(std::string_view machine_type) { return machine_type.substr(0, machine_type.find('-')); }

Symbol google_arch(std::string_view machine_type) {
  return is_among(google_family(machine_type), "a4x c4a n4a t2a") ? "arm64" : "amd64";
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

int cores_with_threads(const MachineType& type, int threads_per_core) {
  const bool has_two = type.arch != "arm64" && !is_among(google_family(type.name), "h3 h4d t2d");
  return threads_per_core == 1 && has_two && type.cores > 1 ? type.cores / 2 : type.cores;
}

bool attaches_disk_type(std::string_view machine_type, std::string_view disk_type) {
  return std::ranges::any_of(kDiskTypes, [&](const auto& entry) {
    return entry.first == disk_type && is_among(google_family(machine_type), entry.second);
  });
}

Labels gke_disk_type_labels(std::string_view machine_type) {
  Labels labels;
  for (const auto& [disk_type, families] : kDiskTypes) {
    if (is_among(google_family(machine_type), families)) labels[fmt::format("disk-type.gke.io/{}", disk_type)] = "true";
  }
  return labels;
}

int gke_gpus_per_card(const Labels& labels) {
  if (labels.get("cloud.google.com/gke-gpu-dra-driver") == "true") return 0;  // they are in ResourceSlices instead
  const std::string shared_by = labels.get("cloud.google.com/gke-max-shared-clients-per-gpu").str();
  std::uint8_t clients = 1;
  std::from_chars(shared_by.data(), shared_by.data() + shared_by.size(), clients);
  return gpu_partitions(labels.get("cloud.google.com/gke-gpu-partition-size").str()) * std::max<int>(clients, 1);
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
  for (const auto& [resource, amount] : kubelet.extended) {
    if (resource.str().starts_with("hugepages-")) withheld.memory += amount;
  }
  Labels labels = google_labels(spec);
  labels.fill_from(spec.labels);
  return ready_node(spec, std::move(labels), capacity, withheld);
}

}  // namespace stepdown
