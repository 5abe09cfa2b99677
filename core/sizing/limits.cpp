#include "core/sizing/limits.hpp"

#include <algorithm>

namespace stepdown::sizing {
namespace {

template <class Tighter>
void merge(ResourceList& merged, const ResourceList& more, Tighter tighter) {
  for (const auto& [resource, amount] : more) {
    if (!merged.contains(resource) || tighter(amount, merged.get(resource))) merged[resource] = amount;
  }
}

void merge(LimitRangeItem& merged, const LimitRangeItem& more) {
  merge(merged.min, more.min, std::greater{});
  for (const auto side : {&LimitRangeItem::max, &LimitRangeItem::max_ratio, &LimitRangeItem::default_limit,
                          &LimitRangeItem::default_request}) {
    merge(merged.*side, more.*side, std::less{});
  }
}

// In doubles, as LimitRanger has it: 4030m over 1000m is above a ratio of 4.03.
bool within_ratio(Quantity request, Quantity limit, Quantity ratio) {
  if (request <= Quantity{} || limit <= Quantity{}) return false;
  const bool in_millis = std::max({request, limit, ratio}).to_units() <= INT64_MAX / 1000;
  const auto value = [&](Quantity amount) {
    return static_cast<double>(in_millis ? amount.to_millis() : amount.to_units());
  };
  return value(limit) / value(request) * 1000 <= static_cast<double>(ratio.to_millis());
}

std::optional<std::string> breach(const Requirements& asked, const LimitRangeItem& item, const Symbol& resource) {
  const Quantity* request = asked.requests.find(resource);
  const Quantity* limit = asked.limits.find(resource);
  const auto show = [&](const Quantity* amount) {
    return amount != nullptr ? format_amount(resource, *amount) : "none";
  };
  if (const Quantity* min = item.min.find(resource)) {
    if (request == nullptr || *request < *min)
      return fmt::format("request ({}) is below min {}", show(request), show(min));
    if (limit != nullptr && *limit < *min) return fmt::format("limit ({}) is below min {}", show(limit), show(min));
  }
  if (const Quantity* max = item.max.find(resource)) {
    if (limit == nullptr || *limit > *max)
      return fmt::format("limit ({}) is not within max {}", show(limit), show(max));
    if (request != nullptr && *request > *max)
      return fmt::format("request ({}) is above max {}", show(request), show(max));
  }
  const Quantity* ratio = item.max_ratio.find(resource);
  if (ratio != nullptr && !within_ratio(asked.requests.get(resource), asked.limits.get(resource), *ratio)) {
    return fmt::format("limit ({}) over request ({}) is not within ratio {}", show(limit), show(request),
                       ratio->to_double());
  }
  return std::nullopt;
}

// Pod validation, which comes before any LimitRange.
std::optional<std::string> invalidity(const Requirements& asked, const Requirements& pod_level,
                                      const Symbol& resource) {
  const Quantity request = asked.requests.get(resource);
  const Quantity* limit = asked.limits.find(resource);
  if (request < Quantity{}) return "request is negative";
  if (limit != nullptr && request > *limit) {
    return fmt::format("request ({}) is above its limit ({})", format_amount(resource, request),
                       format_amount(resource, *limit));
  }
  const Quantity* pod_limit = pod_level.limits.find(resource);
  if (limit != nullptr && pod_limit != nullptr && *limit > *pod_limit) return "limit is above that of spec.resources";
  return std::nullopt;
}

}  // namespace

void Limits::add(const LimitRange& range) {
  merge(container, range.container);
  merge(pod, range.pod);
  sources.push_back(range.container);
}

bool Limits::is_default(ResourceList LimitRangeItem::* side, const Symbol& resource, Quantity amount) const {
  return std::ranges::any_of(sources, [&](const LimitRangeItem& item) {
    const Quantity* value = (item.*side).find(resource);
    return value != nullptr && *value == amount;
  });
}

const Limits& LimitsByNamespace::of(std::string_view ns) const {
  static const Limits none;
  const auto found = limits_.find(ns);
  return found != limits_.end() ? found->second : none;
}

void apply_defaults(PodContainers& pod, const Limits& limits) {
  default_requests(pod);
  for (auto* list : {&pod.containers, &pod.init_containers}) {
    for (Container& container : *list) {
      container.resources.requests.fill_from(limits.container.default_request);
      container.resources.limits.fill_from(limits.container.default_limit);
    }
  }
}

std::optional<std::string> refusal(const PodContainers& pod, const Limits& limits, const Symbol& resource) {
  const Requirements none;
  for (const auto* list : {&pod.containers, &pod.init_containers}) {
    for (const Container& container : *list) {
      auto why = invalidity(container.resources, list == &pod.containers ? pod.pod_level : none, resource);
      if (!why) why = breach(container.resources, limits.container, resource);
      if (why) return fmt::format("{:.63}'s {} {}", container.name, resource, *why);
    }
  }
  if (const Quantity* stated = pod.pod_level.requests.find(resource)) {
    if (containers_total(pod, &Requirements::requests).get(resource) > *stated) {
      return fmt::format("its containers request more {} than spec.resources", resource);
    }
  }
  if (limits.pod == LimitRangeItem{}) return std::nullopt;
  const auto why =
      breach({pod_total(pod, &Requirements::requests), pod_total(pod, &Requirements::limits)}, limits.pod, resource);
  return why ? fmt::format("its total {} {}", resource, *why) : why;
}

std::optional<std::string> refusal(const PodContainers& pod, const Limits& limits) {
  static const ResourceList always{{kCpu, {}}, {kMemory, {}}, {kEphemeralStorage, {}}};
  ResourceList named = always;
  for (const LimitRangeItem* item : {&limits.container, &limits.pod}) {
    for (const ResourceList* bounds : {&item->min, &item->max, &item->max_ratio}) named.fill_from(*bounds);
  }
  for (const auto& [resource, ignored] : named) {
    if (auto why = refusal(pod, limits, resource)) return why;
  }
  return std::nullopt;
}

Quantity grain(const Symbol& resource) { return resource == kCpu ? Quantity::millis(1) : Quantity::units(1); }

Quantity least_request(const LimitRangeItem& item, const Symbol& resource, Quantity limit) {
  const Quantity ratio = item.max_ratio.get(resource);
  if (ratio <= Quantity{} || limit <= Quantity{}) return {};
  const Int128 divisor = grain(resource).to_nanos() * ratio.to_millis();
  Quantity request = Quantity::nanos((limit.to_nanos() * 1000 + divisor - 1) / divisor * grain(resource).to_nanos());
  // The step doubles because a double cannot tell huge neighbours apart.
  for (Quantity step = grain(resource); request < limit && !within_ratio(request, limit, ratio); step += step) {
    request += step;
  }
  return std::min(request, limit);
}

}  // namespace stepdown::sizing
