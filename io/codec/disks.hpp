#pragma once

// Volume sources. Those that were once built into Kubernetes go by the CSI driver that now serves them, because that
// is the name under which a node states its attach limit.

#include <optional>
#include <string_view>
#include <vector>

#include "core/model/placement.hpp"
#include "io/codec/json.hpp"

namespace stepdown {

// Of a PersistentVolume's spec.
[[nodiscard]] std::optional<Disk> decode_disk(Json volume_spec);
// Of a pod's volumes.
[[nodiscard]] std::vector<InlineDisk> decode_inline_disks(Json volumes);
// Empty for one that provisions nothing.
[[nodiscard]] Symbol driver_of_provisioner(std::string_view provisioner);

}  // namespace stepdown
