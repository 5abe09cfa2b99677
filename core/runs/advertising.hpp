#pragma once

// The writes that let anchors book: each node's room for runs, and the offer to the webhook.

#include <map>
#include <optional>
#include <vector>

#include "core/runs/offer.hpp"
#include "core/runs/room.hpp"

namespace stepdown {

// More than any anchors book. With it, those that have booked are placed as if they had not.
inline constexpr Compute kUnlimitedRoom{Quantity::units(1'000'000), Quantity::units(std::int64_t{1} << 52)};

struct AdvertiseRoom {
  Symbol node;
  Compute room;  // zero: take the resources off the node
  bool operator==(const AdvertiseRoom&) const = default;
};

struct WriteOffer {
  Symbol ns;
  std::optional<BookingOffer> offer;  // absent: withdraw it
  bool operator==(const WriteOffer&) const = default;
};

struct Advertising {
  std::optional<WriteOffer> offer;
  std::vector<AdvertiseRoom> nodes;  // the most urgent first, and only so many in one pass
};

struct AdvertisingPolicy {
  bool open = false;  // booking is on, and not paused
  Symbol home_namespace;
  Duration scan_interval{};
  FillOrder fill_order;
};

// `nodes` are the real ones. `floors` come from room_for_stranded.
[[nodiscard]] Advertising plan_advertising(const All<Node>& nodes, const RunRoom& room,
                                           const std::map<Symbol, Compute>& floors, RunsMemory& memory,
                                           const AdvertisingPolicy& policy, Time now);

// Each returns whether the failure is news, and not one more of a streak.
bool record_write(const AdvertiseRoom& write, bool succeeded, RunsMemory& memory, Time now);
bool record_write(const WriteOffer& write, bool succeeded, RunsMemory& memory, Time now);

// The shape of this node, or of a group's template, whose daemons leave `room`.
[[nodiscard]] Node shape_of(const Node& node, const Resources& room);
// Without repeats, and only so many: the largest.
[[nodiscard]] std::vector<Node> distinct_shapes(std::vector<Node> shapes);

}  // namespace stepdown
