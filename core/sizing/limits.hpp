#pragma once

// What the API server's LimitRanger does with a namespace's LimitRanges.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/model/containers.hpp"
#include "core/model/limit_range.hpp"

namespace stepdown::sizing {

// A namespace's LimitRanges as one. All are enforced, so each bound is the tightest; each default is the smallest.
struct Limits {
  LimitRangeItem container;
  LimitRangeItem pod;
  std::vector<LimitRangeItem> sources;  // the API server may take its defaults from any of these

  void add(const LimitRange& range);
  // `side` is &LimitRangeItem::default_request or &LimitRangeItem::default_limit.
  [[nodiscard]] bool is_default(ResourceList LimitRangeItem::* side, const Symbol& resource, Quantity amount) const;
};

class LimitsByNamespace {
 public:
  void add(const LimitRange& range) { limits_[range.ns.str()].add(range); }
  // Empty for a namespace that has no LimitRange.
  [[nodiscard]] const Limits& of(std::string_view ns) const;

 private:
  std::map<std::string, Limits, std::less<>> limits_;
};

// What the API server fills in before it calls a webhook.
void apply_defaults(PodContainers& pod, const Limits& limits);

// Why the API server would refuse the pod over one resource, or over any.
[[nodiscard]] std::optional<std::string> refusal(const PodContainers& pod, const Limits& limits,
                                                 const Symbol& resource);
[[nodiscard]] std::optional<std::string> refusal(const PodContainers& pod, const Limits& limits);

// The smallest step in which we size a resource: a millicore or a byte.
[[nodiscard]] Quantity grain(const Symbol& resource);

// The least request that the item's maxLimitRequestRatio lets go with this limit; zero if it has none.
[[nodiscard]] Quantity least_request(const LimitRangeItem& item, const Symbol& resource, Quantity limit);

}  // namespace stepdown::sizing
