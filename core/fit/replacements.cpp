#include "core/fit/replacements.hpp"

#include <algorithm>
#include <array>

namespace stepdown {

Replacements::Replacements(const Objects& objects) {
  templates_.reserve(objects.workloads.size());
  for (const auto& each : objects.workloads) {
    if (each->containers->containers.empty()) continue;
    templates_[{identity(each->kind), identity(each->ns), identity(each->name)}] = &*each->containers;
  }
  for (const auto& range : objects.limit_ranges) ranges_[identity(range->ns)].push_back(range.get());
  for (auto& [ns, ranges] : ranges_) std::ranges::sort(ranges, {}, &LimitRange::name);
}

const Resources& Replacements::template_request(const PodContainers& containers, const Symbol& ns) {
  const auto* ranges = find_in(ranges_, identity(ns));
  const auto [known, is_new] = template_requests_.try_emplace({&containers, ranges});
  if (!is_new) return known->second;
  PodContainers pod = containers;
  default_requests(pod);  // the API server does this before admission
  if (ranges != nullptr) {
    for (const LimitRange* range : *ranges) {
      for (auto* list : {&pod.containers, &pod.init_containers}) {
        for (Container& container : *list) container.resources.requests.fill_from(range->container.default_request);
      }
    }
  }
  return known->second = effective_request(pod);
}

const Resources& Replacements::request_of(const Pod& pod) {
  const Resources& own = pod.spec->request;
  const std::optional<Owner>& owner = pod.traits->controller;
  if (!owner || owner->name.empty()) return own;
  const auto* containers =
      find_in(templates_, std::array{identity(owner->kind), identity(pod.ns), identity(owner->name)});
  if (containers == nullptr) return own;
  const Resources& wanted = template_request(**containers, pod.ns);
  if (fits_in(wanted, own)) return own;
  raised_ = own;
  for (const auto& [resource, amount] : wanted.list()) raised_.set(resource, std::max(amount, own.get(resource)));
  return raised_;
}

}  // namespace stepdown
