#include "io/codec/decode.hpp"
#include "io/codec/disks.hpp"
#include "io/codec/fields.hpp"

namespace stepdown {
namespace {

VolumeShape decode_shape(Json object, Json size) {
  const Json spec = object["spec"];
  const Json old_class = object["metadata"]["annotations"]["volume.beta.kubernetes.io/storage-class"];
  return {.storage_class = (old_class ? old_class : spec["storageClassName"]).text(),
          .attributes_class = spec["volumeAttributesClassName"].text(),
          .size = decode_quantity(size),
          .access_modes = decode_symbols(spec["accessModes"]),
          .block = spec["volumeMode"].string() == "Block"};
}

// The scheduler goes by the annotation. A claim typed by hand has no status, and means the volume that it names.
Claim::State decode_claim_state(Json object) {
  const std::string_view phase = object["status"]["phase"].string();
  if (phase == "Lost") return Claim::State::Lost;
  const bool completed = object["metadata"]["annotations"]["pv.kubernetes.io/bind-completed"] || phase != "Pending";
  return completed && !object["spec"]["volumeName"].text().empty() ? Claim::State::Bound : Claim::State::Pending;
}

std::optional<NodeAffinity> decode_topologies(Json topologies) {
  NodeAffinity terms;
  for (const Json& topology : topologies.items()) {
    auto& requirements = terms.emplace_back().labels.requirements;
    for (const Json& expression : topology["matchLabelExpressions"].items()) {
      requirements.push_back({expression["key"].text(), Operator::In, decode_few_symbols(expression["values"])});
    }
  }
  return terms.empty() ? std::nullopt : std::optional{terms};
}

}  // namespace

Claim decode_claim(Json object) {
  const Json metadata = object["metadata"];
  const Json spec = object["spec"];
  Claim claim{.ns = decode_namespace_of(object),
              .name = metadata["name"].text(),
              .volume = spec["volumeName"].text(),
              .state = decode_claim_state(object),
              .shape = decode_shape(object, spec["resources"]["requests"]["storage"]),
              .selector = decode_selector(spec["selector"]),
              .selected_node = metadata["annotations"]["volume.kubernetes.io/selected-node"].text(),
              .terminating = static_cast<bool>(metadata["deletionTimestamp"])};
  for (const Json& owner : metadata["ownerReferences"].items()) {
    if (owner["controller"].boolean()) claim.controller_uid = owner["uid"].text();
    if (claim.owner.empty()) claim.owner = owner["name"].text();
  }
  return claim;
}

Volume decode_volume(Json object) {
  const Json metadata = object["metadata"];
  const Json spec = object["spec"];
  const std::string_view phase = object["status"]["phase"].string();
  return {.name = metadata["name"].text(),
          .labels = decode_labels(metadata["labels"]),
          .affinity = decode_node_affinity(spec["nodeAffinity"]["required"]),
          .disk = decode_disk(spec),
          .shape = decode_shape(object, spec["capacity"]["storage"]),
          .claim_ns = spec["claimRef"]["namespace"].text(),
          .claim_name = spec["claimRef"]["name"].text(),
          .available = phase == "Available" || phase.empty(),
          .terminating = static_cast<bool>(metadata["deletionTimestamp"])};
}

StorageClass decode_storage_class(Json object) {
  return {.name = object["metadata"]["name"].text(),
          .driver = driver_of_provisioner(object["provisioner"].string()),
          .binds_late = object["volumeBindingMode"].string() == "WaitForFirstConsumer",
          .allowed_topologies = decode_topologies(object["allowedTopologies"])};
}

CsiNode decode_csi_node(Json object) {
  CsiNode node{object["metadata"]["name"].text()};
  for (const Json& driver : object["spec"]["drivers"].items()) {
    if (const Json count = driver["allocatable"]["count"]) node.attach_limits[driver["name"].text()] = count.int32();
  }
  return node;
}

CsiDriver decode_csi_driver(Json object) {
  return {object["metadata"]["name"].text(), object["spec"]["storageCapacity"].boolean()};
}

StorageCapacity decode_storage_capacity(Json object) {
  const Json largest = object["maximumVolumeSize"];
  return {object["storageClassName"].text(), decode_selector(object["nodeTopology"]),
          decode_quantity(largest ? largest : object["capacity"])};
}

}  // namespace stepdown
