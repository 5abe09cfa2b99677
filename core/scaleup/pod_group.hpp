#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "core/demand/need.hpp"
#include "core/fit/storage.hpp"
#include "core/model/objects.hpp"
#include "core/scaleup/policy.hpp"

namespace stepdown {

// Keeps pods from growing a group, and from counting on its next nodes, because an earlier one did not help.
struct Hold {
  Symbol group;
  Symbol why;  // completes "1 ...", as a NoScaleUpReason does
  auto operator<=>(const Hold&) const = default;
};

// Needs of one origin that no filter can tell apart: where one does not fit, nor does the next.
struct PodGroup {
  Origin origin = Origin::Pending;
  std::vector<const Pod*> pods;  // oldest first
  std::size_t placed = 0;
  bool buys_nodes = false;
  bool tries_present_nodes = true;
  std::vector<Hold> holds;

  [[nodiscard]] const Hold* hold_on(const Symbol& group) const {
    const auto hold = std::ranges::find(holds, group, &Hold::group);
    return hold != holds.end() ? &*hold : nullptr;
  }
  [[nodiscard]] const Pod& sample() const { return *pods.front(); }
  [[nodiscard]] std::span<const Pod* const> waiting() const { return std::span{pods}.subspan(placed); }
  [[nodiscard]] bool met() const { return placed == pods.size(); }
};

// In the order for packing: by falling priority, then by falling size, as a share of `typical_node`.
[[nodiscard]] std::vector<PodGroup> sort_into_pod_groups(Needs needs, const Objects& objects, const Storage& storage,
                                                         const Resources& typical_node, const ScaleUpPolicy& policy,
                                                         Time now);

}  // namespace stepdown
