#include "core/sizing/qos.hpp"

#include <vector>

namespace stepdown::sizing {

Qos qos_class(const PodContainers& pod) {
  std::vector<const Requirements*> all{&pod.pod_level};
  if (pod.pod_level == Requirements{}) {
    all.clear();
    for (const auto* list : {&pod.containers, &pod.init_containers}) {
      for (const Container& container : *list) all.push_back(&container.resources);
    }
  }
  bool any = false;
  bool guaranteed = true;
  for (const Requirements* resources : all) {
    for (const Symbol& resource : {kCpu, kMemory}) {
      const Quantity request = resources->requests.get(resource);
      const Quantity limit = resources->limits.get(resource);
      any = any || !request.is_zero() || !limit.is_zero();
      guaranteed = guaranteed && !limit.is_zero() && request == limit;
    }
  }
  if (!any) return Qos::BestEffort;
  return guaranteed ? Qos::Guaranteed : Qos::Burstable;
}

std::string_view name(Qos qos) {
  switch (qos) {
    case Qos::BestEffort: return "BestEffort";
    case Qos::Burstable: return "Burstable";
    case Qos::Guaranteed: return "Guaranteed";
  }
  return {};
}

}  // namespace stepdown::sizing
