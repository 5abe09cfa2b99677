#include "io/codec/decode.hpp"
#include "io/codec/fields.hpp"

namespace stepdown {
namespace {

constexpr std::size_t kMaxResources = 64;

Requirements decode_requirements(Json resources) {
  return {decode_resource_list(resources["requests"], kMaxResources),
          decode_resource_list(resources["limits"], kMaxResources)};
}

std::vector<Container> decode_container_list(Json list) {
  const std::vector<Json> items = list.items();
  std::vector<Container> containers;
  containers.reserve(items.size());
  for (const Json& container : items) {
    containers.push_back({container["name"].text(), decode_requirements(container["resources"]),
                          list.key() == "initContainers" && container["restartPolicy"].string() == "Always"});
  }
  return containers;
}

}  // namespace

PodContainers decode_containers(Json pod_spec) {
  return {.containers = decode_container_list(pod_spec["containers"]),
          .init_containers = decode_container_list(pod_spec["initContainers"]),
          .pod_level = decode_requirements(pod_spec["resources"]),
          .overhead = decode_resource_list(pod_spec["overhead"])};
}

}  // namespace stepdown
