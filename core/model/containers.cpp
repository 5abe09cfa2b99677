#include "core/model/containers.hpp"

#include <algorithm>

namespace stepdown {
namespace {

void add(ResourceList& sum, const ResourceList& more) {
  for (const auto& [name, amount] : more) sum[name] += amount;
}

void raise(ResourceList& peak, const ResourceList& other) {
  for (const auto& [name, amount] : other) peak[name] = std::max(peak.get(name), amount);
}

bool allowed_at_pod_level(const Symbol& name) {
  return name == kCpu || name == kMemory || name.str().starts_with("hugepages-");
}

}  // namespace

void default_requests(PodContainers& pod) {
  for (auto* list : {&pod.containers, &pod.init_containers}) {
    for (Container& container : *list) container.resources.requests.fill_from(container.resources.limits);
  }
  if (pod.pod_level.limits.empty()) return;
  for (const auto& [name, amount] : containers_total(pod, &Requirements::requests)) {
    if (name == kCpu || name == kMemory) pod.pod_level.requests.fill_from({{name, amount}});
  }
  pod.pod_level.requests.fill_from(pod.pod_level.limits);
}

ResourceList containers_total(const PodContainers& pod, ResourceList Requirements::* side) {
  ResourceList running;
  ResourceList peak;
  for (const Container& init : pod.init_containers) {
    ResourceList meanwhile = running;
    add(init.sidecar ? running : meanwhile, init.resources.*side);
    raise(peak, meanwhile);
  }
  for (const Container& container : pod.containers) add(running, container.resources.*side);
  raise(running, peak);
  return running;
}

ResourceList pod_total(const PodContainers& pod, ResourceList Requirements::* side) {
  ResourceList total = containers_total(pod, side);
  for (const auto& [name, amount] : pod.pod_level.*side) {
    if (allowed_at_pod_level(name)) total[name] = amount;
  }
  return total;
}

Resources effective_request(const PodContainers& pod) {
  ResourceList total = pod_total(pod, &Requirements::requests);
  add(total, pod.overhead);
  total[kPods] = Quantity::units(1);
  return Resources::from(total);
}

}  // namespace stepdown
