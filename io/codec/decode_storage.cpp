#include "io/codec/decode.hpp"
#include "io/codec/fields.hpp"

namespace stepdown {

Claim decode_claim(Json object) {
  const Json spec = object["spec"];
  return {decode_namespace_of(object), object["metadata"]["name"].text(), spec["volumeName"].text(),
          spec["storageClassName"].text()};
}

Volume decode_volume(Json object) {
  const Json metadata = object["metadata"];
  return {metadata["name"].text(), decode_labels(metadata["labels"]),
          decode_node_affinity(object["spec"]["nodeAffinity"]["required"])};
}

StorageClass decode_storage_class(Json object) {
  return {object["metadata"]["name"].text(), object["provisioner"].text(),
          object["volumeBindingMode"].string() == "WaitForFirstConsumer"};
}

CsiNode decode_csi_node(Json object) {
  CsiNode node{object["metadata"]["name"].text()};
  for (const Json& driver : object["spec"]["drivers"].items()) {
    if (const Json count = driver["allocatable"]["count"]) node.attach_limits[driver["name"].text()] = count.int32();
  }
  return node;
}

}  // namespace stepdown
