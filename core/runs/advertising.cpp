#include "core/runs/advertising.hpp"

#include <algorithm>
#include <tuple>

#include "core/model/run_room.hpp"

namespace stepdown {
namespace {

constexpr int kScansBetweenRenewals = 2;
constexpr int kScansOfAnOffer = 12;  // outlasts a restart, or a change of leader
constexpr Duration kShortestOffer = 5s;
constexpr int kScansBetweenRetries = 6;
constexpr std::size_t kMaxNodeWritesPerPass = 100;
constexpr std::size_t kMaxShapes = 64;
// While no anchor waits, a smaller rise is not worth a write that every watcher of nodes receives.
constexpr int kLeastRisePercent = 5;

// A Lease holds whole seconds.
Duration offer_time(const AdvertisingPolicy& policy) {
  return std::max<Duration>(std::chrono::ceil<std::chrono::seconds>(kScansOfAnOffer * policy.scan_interval),
                            kShortestOffer);
}

bool may_retry(const FailureStreak& streak, const AdvertisingPolicy& policy, Time now) {
  return !streak.persists() || now - streak.last_failure >= kScansBetweenRetries * policy.scan_interval;
}

bool advertises(const NodePtr& node) { return has_run_room(node->allocatable); }

enum class AdvertUrgency : std::uint8_t { Missing, TooHigh, TooLow };

std::optional<AdvertUrgency> urgency_of(const Node& node, const Compute& wanted, const RunRoom& room,
                                        const RunsMemory& memory) {
  const Compute present = run_room_in(node.allocatable);
  if (present == wanted) return std::nullopt;
  if (present == Compute{} || !room.nodes.at(node.name).booked.fits_in(present)) return AdvertUrgency::Missing;
  // A cluster that has no runs is spared the writes that would follow every pod.
  if (!memory.has_seen_runs && present != kUnlimitedRoom) return std::nullopt;
  if (!present.fits_in(wanted)) return AdvertUrgency::TooHigh;
  const bool small = wanted.fits_in(present + Compute::of(node.allocatable).percent(kLeastRisePercent));
  return small && room.waiting.empty() ? std::nullopt : std::optional{AdvertUrgency::TooLow};
}

// Every node takes part, managed or not, or booked anchors would shun the rest.
std::vector<AdvertiseRoom> true_room(const All<Node>& nodes, const RunRoom& room,
                                     const std::map<Symbol, Compute>& floors, const RunsMemory& memory) {
  std::vector<std::pair<AdvertUrgency, AdvertiseRoom>> due;
  for (const NodePtr& node : nodes) {
    if (node->undecodable || node->terminating) continue;
    Compute wanted = room.nodes.at(node->name).to_advertise();
    if (const auto floor = floors.find(node->name); floor != floors.end()) wanted = wanted.at_least(floor->second);
    if (const auto urgency = urgency_of(*node, wanted, room, memory)) due.push_back({*urgency, {node->name, wanted}});
  }
  std::ranges::sort(due, {}, [](const auto& each) { return std::tie(each.first, each.second.node); });
  std::vector<AdvertiseRoom> writes;
  writes.reserve(due.size());
  for (const auto& each : due) writes.push_back(each.second);
  return writes;
}

std::vector<AdvertiseRoom> same_room(const All<Node>& nodes, const Compute& wanted) {
  std::vector<AdvertiseRoom> writes;
  for (const NodePtr& node : nodes) {
    if (!node->undecodable && run_room_in(node->allocatable) != wanted) writes.push_back({node->name, wanted});
  }
  std::ranges::sort(writes, {}, &AdvertiseRoom::node);
  return writes;
}

// Only the nodes themselves prove that our writes to them work.
bool nodes_advertise(const All<Node>& nodes, Duration grace, Time now) {
  const auto overdue = [&](const NodePtr& node) {
    return !advertises(node) && !node->undecodable && !node->terminating && now - node->created > grace;
  };
  return std::ranges::none_of(nodes, overdue) && (nodes.empty() || std::ranges::any_of(nodes, advertises));
}

Advertising keep_open(const All<Node>& nodes, const RunRoom& room, const std::map<Symbol, Compute>& floors,
                      RunsMemory& memory, const AdvertisingPolicy& policy, Time now) {
  memory.closed.reset();
  memory.withdrawn = false;
  Advertising advertising{.nodes = true_room(nodes, room, floors, memory)};
  const int scans = policy.fill_order == memory.offered_order ? kScansBetweenRenewals : 1;
  const bool due = !memory.offered || now - *memory.offered >= scans * policy.scan_interval;
  if (due && !memory.advertising.persists() && nodes_advertise(nodes, offer_time(policy), now)) {
    advertising.offer =
        WriteOffer{policy.home_namespace, BookingOffer{now, offer_time(policy), memory.shapes, policy.fill_order}};
  }
  return advertising;
}

// A webhook that has not heard of the withdrawal may book until the last offer would have lapsed.
Advertising close_booking(const All<Node>& nodes, const RunRoom& room, RunsMemory& memory,
                          const AdvertisingPolicy& policy, Time now) {
  if (!memory.closed) memory.closed = now;
  if (room.waiting.empty() && !memory.offered && std::ranges::none_of(nodes, advertises)) return {};
  const bool needed = !room.waiting.empty() || now - *memory.closed <= offer_time(policy);
  Advertising advertising{.nodes = same_room(nodes, needed ? kUnlimitedRoom : Compute{})};
  if (!memory.withdrawn) advertising.offer = WriteOffer{policy.home_namespace, std::nullopt};
  return advertising;
}

}  // namespace

Advertising plan_advertising(const All<Node>& nodes, const RunRoom& room, const std::map<Symbol, Compute>& floors,
                             RunsMemory& memory, const AdvertisingPolicy& policy, Time now) {
  Advertising advertising = policy.open ? keep_open(nodes, room, floors, memory, policy, now)
                                        : close_booking(nodes, room, memory, policy, now);
  std::vector<AdvertiseRoom>& writes = advertising.nodes;
  if (writes.empty()) memory.advertising = {};
  if (!may_retry(memory.offering, policy, now)) advertising.offer.reset();
  if (!may_retry(memory.advertising, policy, now)) writes.clear();
  // Another node each time, in case the fault lies with one.
  if (memory.advertising.persists() && !writes.empty()) writes = {writes[memory.advertising.failures % writes.size()]};
  writes.resize(std::min(writes.size(), kMaxNodeWritesPerPass));
  return advertising;
}

bool record_write(const AdvertiseRoom& /*write*/, bool succeeded, RunsMemory& memory, Time now) {
  memory.advertising.record(succeeded, now);
  return memory.advertising.failures == 1;
}

bool record_write(const WriteOffer& write, bool succeeded, RunsMemory& memory, Time now) {
  memory.offering.record(succeeded, now);
  if (succeeded) {
    memory.offered = write.offer ? std::optional{write.offer->renewed} : std::nullopt;
    memory.withdrawn = !write.offer;
    memory.offered_order = write.offer ? write.offer->fill_order : FillOrder{};
  }
  return memory.offering.failures == 1;
}

Node shape_of(const Node& node, const Resources& room) {
  Node shape{.labels = node.labels, .taints = node.taints, .allocatable = room};
  shape.labels.erase(kHostnameLabel);
  std::erase_if(shape.taints, [](const Taint& taint) {
    return taint.effect == Effect::PreferNoSchedule || taint.key.str().starts_with("node.kubernetes.io/");
  });
  set_run_room(shape.allocatable, {});
  return shape;
}

std::vector<Node> distinct_shapes(std::vector<Node> shapes) {
  std::ranges::sort(shapes, std::greater{},
                    [](const Node& shape) { return std::tie(shape.allocatable, shape.labels, shape.taints); });
  shapes.erase(std::unique(shapes.begin(), shapes.end()), shapes.end());
  shapes.resize(std::min(shapes.size(), kMaxShapes));
  return shapes;
}

}  // namespace stepdown
