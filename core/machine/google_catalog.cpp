#include "core/machine/google_catalog.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "core/machine/google.hpp"

namespace stepdown {
namespace {

// The GPUs that can be attached to an N1 machine. Every other family comes with its own, or takes none.
struct Attachment {
  std::string_view type;
  int count;
  int most_cores;
};
constexpr std::array<Attachment, 13> kAttachments{{
    {"nvidia-tesla-t4", 1, 48},
    {"nvidia-tesla-t4", 2, 48},
    {"nvidia-tesla-t4", 4, 96},
    {"nvidia-tesla-p4", 1, 24},
    {"nvidia-tesla-p4", 2, 48},
    {"nvidia-tesla-p4", 4, 96},
    {"nvidia-tesla-p100", 1, 16},
    {"nvidia-tesla-p100", 2, 32},
    {"nvidia-tesla-p100", 4, 64},
    {"nvidia-tesla-v100", 1, 12},
    {"nvidia-tesla-v100", 2, 24},
    {"nvidia-tesla-v100", 4, 48},
    {"nvidia-tesla-v100", 8, 96},
}};

// The fewest GPUs with which this machine has what is wanted.
std::optional<Gpus> gpus_for(const MachineType& machine, const ZoneOffer& offer, const Gpus& wanted) {
  const auto suffices = [&](const Gpus& gpus) {
    return gpus.count >= wanted.count && (wanted.type.empty() || gpus.type == wanted.type);
  };
  if (wanted.count == 0) return machine.gpus.count == 0 ? std::optional{Gpus{}} : std::nullopt;
  if (suffices(machine.gpus)) return machine.gpus;
  if (!machine.name.starts_with("n1-")) return std::nullopt;
  for (const auto& [type, count, most_cores] : kAttachments) {
    const Gpus gpus{type, count};
    if (suffices(gpus) && machine.cores <= most_cores && std::ranges::count(offer.gpu_types, gpus.type) > 0)
      return gpus;
  }
  return std::nullopt;
}

// FNV-1a: pools outlive a process, so std::hash will not do.
std::uint32_t fingerprint(const MachineSpec& spec) {
  std::string text = fmt::format("{} {} {} {}", spec.type.name, spec.zone, spec.type.gpus.type, spec.type.gpus.count);
  for (const auto& [key, value] : spec.labels) text += fmt::format(" {}={}", key, value);
  for (const Taint& taint : spec.taints) text += " " + taint.str();
  std::uint32_t hash = 2166136261;
  for (const char letter : text) hash = (hash ^ static_cast<unsigned char>(letter)) * 16777619;
  return hash;
}

NodePtr template_node_for(MachineSpec spec, const PoolRequirements& wanted, const GkeNodeDefaults& defaults) {
  for (const auto& [key, value] : wanted.labels) {
    if (!is_reserved_label(key) || (key == kGkeSpotLabel && value == "true")) spec.labels[key] = value;
  }
  spec.labels[kAutoprovisionedLabel] = "true";
  spec.labels["cloud.google.com/machine-family"] = google_family(spec.type.name);
  spec.labels["cloud.google.com/gke-os-distribution"] = "cos";

  std::vector<Taint>& taints = spec.taints = wanted.taints;
  std::erase_if(taints, [](const Taint& taint) { return is_reserved_label(taint.key); });
  // Without it, builds that never asked for a machine that may vanish would land here.
  if (spec.labels.contains(kGkeSpotLabel)) taints.push_back({kGkeSpotLabel, "true"});
  if (spec.type.gpus.count > 0) taints.push_back(kGkeGpuTaint);
  if (spec.type.arch == "arm64") taints.push_back({kArchLabel, "arm64"});  // GKE adds this one too
  std::ranges::sort(taints);
  taints.erase(std::unique(taints.begin(), taints.end()), taints.end());

  // GKE allows 40 characters.
  spec.node_name =
      fmt::format("nap-{:.23}{}-{:08x}", spec.type.name, spec.type.gpus.count > 0 ? "-gpu" : "", fingerprint(spec));
  Node node = gke_node(spec);
  // These follow from the cluster or the machine type, and so are no part of the name.
  node.labels.fill_from(gke_disk_type_labels(spec.type.name));
  node.labels[kGkeMaxPodsLabel] = std::to_string(defaults.max_pods);
  if (defaults.metadata_server) node.labels[kGkeMetadataServerLabel] = "true";
  const bool granted = std::ranges::all_of(wanted.labels, [&](const Labels::Entry& label) {
    return node.labels.contains(label.first) && node.labels.get(label.first) == label.second;
  });
  return granted ? std::make_shared<const Node>(std::move(node)) : nullptr;
}

}  // namespace

bool is_reserved_label(const Symbol& key) {
  const std::size_t slash = key.str().find('/');
  if (slash == std::string::npos) return false;
  const std::string domain = "." + key.str().substr(0, slash);
  return domain.ends_with(".kubernetes.io") || domain.ends_with(".k8s.io") || domain.ends_with(".gke.io") ||
         domain == ".cloud.google.com";
}

std::vector<NodePtr> GkeCatalog::template_nodes(const PoolRequirements& wanted) const {
  Gpus wanted_gpus{wanted.labels.get(kGkeGpuLabel), wanted.gpus};
  if (!wanted_gpus.type.empty()) wanted_gpus.count = std::max(wanted_gpus.count, 1);

  std::vector<NodePtr> nodes;
  for (const ZoneOffer& offer : zones_) {
    for (const MachineType& machine : offer.machine_types) {
      const std::optional<Gpus> gpus = gpus_for(machine, offer, wanted_gpus);
      if (!gpus) continue;
      MachineSpec spec{.type = machine, .zone = offer.zone, .disk_bytes = defaults_.disk_bytes};
      spec.type.gpus = *gpus;
      spec.type.max_pods = defaults_.max_pods;
      if (NodePtr template_node = template_node_for(std::move(spec), wanted, defaults_)) {
        nodes.push_back(std::move(template_node));
        wanted_gpus.type = gpus->type;
      }
    }
  }
  return nodes;
}

}  // namespace stepdown
