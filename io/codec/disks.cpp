#include "io/codec/disks.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

namespace stepdown {
namespace {

// When two pods on one node may name the same disk.
enum class Sharing : std::uint8_t { Never, ReadOnly, Always };

struct InTreeKind {
  std::string_view source;
  std::string_view handle_field;
  std::string_view provisioner;
  std::string_view driver;
  Sharing sharing;
};

constexpr std::array<InTreeKind, 7> kInTreeKinds{{
    {"awsElasticBlockStore", "volumeID", "kubernetes.io/aws-ebs", "ebs.csi.aws.com", Sharing::Never},
    {"gcePersistentDisk", "pdName", "kubernetes.io/gce-pd", "pd.csi.storage.gke.io", Sharing::ReadOnly},
    {"azureDisk", "diskURI", "kubernetes.io/azure-disk", "disk.csi.azure.com", Sharing::Always},
    {"cinder", "volumeID", "kubernetes.io/cinder", "cinder.csi.openstack.org", Sharing::Always},
    {"portworxVolume", "volumeID", "kubernetes.io/portworx-volume", "pxd.portworx.com", Sharing::Always},
    {"iscsi", "iqn", "kubernetes.io/iscsi", "kubernetes.io/iscsi", Sharing::ReadOnly},
    {"rbd", "image", "kubernetes.io/rbd", "kubernetes.io/rbd", Sharing::ReadOnly},
}};

std::optional<InlineDisk> decode_in_tree(Json holder) {
  for (const Json& source : holder.members()) {
    const auto* kind = std::ranges::find(kInTreeKinds, source.key(), &InTreeKind::source);
    if (kind == kInTreeKinds.end() || !source) continue;
    const std::string pool = source["pool"].text();
    const std::string handle = (pool.empty() ? "" : pool + "/") + source[kind->handle_field].text();
    const bool shareable =
        kind->sharing == Sharing::Always || (kind->sharing == Sharing::ReadOnly && source["readOnly"].boolean());
    return InlineDisk{{kind->driver, handle}, shareable};
  }
  return std::nullopt;
}

}  // namespace

std::optional<Disk> decode_disk(Json volume_spec) {
  if (const Json csi = volume_spec["csi"]) return Disk{csi["driver"].text(), csi["volumeHandle"].text()};
  if (const auto in_tree = decode_in_tree(volume_spec)) return in_tree->disk;
  return std::nullopt;
}

std::vector<InlineDisk> decode_inline_disks(Json volumes) {
  std::vector<InlineDisk> disks;
  for (const Json& volume : volumes.items()) {
    if (auto disk = decode_in_tree(volume)) disks.push_back(std::move(*disk));
  }
  return disks;
}

Symbol driver_of_provisioner(std::string_view provisioner) {
  if (provisioner == "kubernetes.io/no-provisioner") return {};
  const auto* kind = std::ranges::find(kInTreeKinds, provisioner, &InTreeKind::provisioner);
  return kind != kInTreeKinds.end() ? kind->driver : provisioner;
}

}  // namespace stepdown
