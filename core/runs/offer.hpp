#pragma once

#include <algorithm>
#include <vector>

#include "core/model/node.hpp"
#include "core/runs/fill_order.hpp"

namespace stepdown {

// The controller's word to the webhook that nodes advertise room for runs, and that it will buy more. It lapses
// unless it is renewed, so that no anchor books room while nobody provides any.
struct BookingOffer {
  Time renewed;
  Duration lasts{};
  // The kinds of node that can be had: labels, taints, and as allocatable what a new one's daemons leave.
  std::vector<Node> shapes;
  FillOrder fill_order;

  [[nodiscard]] bool open_at(Time now) const { return now < renewed + lasts; }
  // A controller whose clock is ahead must not make its offer last longer.
  [[nodiscard]] BookingOffer received_at(Time now) const { return {std::min(renewed, now), lasts, shapes, fill_order}; }
  bool operator==(const BookingOffer&) const = default;
};

}  // namespace stepdown
