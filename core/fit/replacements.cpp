#include "core/fit/replacements.hpp"

#include <algorithm>
#include <array>

namespace stepdown {

Replacements::Replacements(const Objects& objects) {
  for (const auto& each : objects.workloads) {
    if (each->containers->containers.empty()) continue;
    workloads_[{identity(each->kind), identity(each->ns), identity(each->name)}].workload = each.get();
  }
  for (const auto& range : objects.limit_ranges) ranges_[identity(range->ns)].push_back(range.get());
  for (auto& [ns, ranges] : ranges_) std::ranges::sort(ranges, {}, &LimitRange::name);
}

Resources Replacements::template_request(const Workload& workload) const {
  PodContainers pod = *workload.containers;
  default_requests(pod);  // the API server does this before admission
  if (const auto* ranges = find_in(ranges_, identity(workload.ns))) {
    for (const LimitRange* range : *ranges) {
      for (auto* list : {&pod.containers, &pod.init_containers}) {
        for (Container& container : *list) container.resources.requests.fill_from(range->container.default_request);
      }
    }
  }
  return effective_request(pod);
}

Resources Replacements::request_of(const Pod& pod) {
  const std::optional<Owner>& owner = pod.traits->controller;
  Entry* entry =
      owner ? find_in(workloads_, std::array{identity(owner->kind), identity(pod.ns), identity(owner->name)}) : nullptr;
  if (entry == nullptr) return pod.spec->request;
  if (!entry->request) entry->request = template_request(*entry->workload);
  Resources request = pod.spec->request;
  if (fits_in(*entry->request, request)) return request;
  for (const auto& [resource, amount] : entry->request->list()) {
    request.set(resource, std::max(amount, request.get(resource)));
  }
  return request;
}

}  // namespace stepdown
