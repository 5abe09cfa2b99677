#include "core/runs/room.hpp"

#include <algorithm>
#include <tuple>

#include "core/fit/identity.hpp"
#include "core/model/run_room.hpp"
#include "core/profiles/summary.hpp"
#include "core/runs/booking.hpp"

namespace stepdown {
namespace {

// A shortage is remembered for this long, and only a run that is younger than this is a sign of one.
constexpr int kShortageScans = 120;
constexpr Duration kMaxShortageTime = 20min;
constexpr int kMaxRunsToCome = 10;  // for each set of node rules
constexpr std::size_t kMaxShortages = 100;

// Zero would read as a node that advertises nothing.
constexpr Compute kLeastRoom{Quantity::millis(1), Quantity::units(1)};

// It has no labels or claims, so no follower joins it and no volume ties it down.
PodPtr next_anchor_like(const Pod& anchor) {
  const PodSpec& spec = *anchor.spec;
  Pod pod{.ns = anchor.ns, .name = "room-for-" + anchor.name.str()};
  pod.spec = Shared{PodSpec{.request = spec.request, .node_rules = spec.node_rules, .priority = spec.priority}};
  pod.created = anchor.created;
  return std::make_shared<const Pod>(std::move(pod));
}

bool is_older(const Pod* a, const Pod* b) {
  return std::tie(a->created, a->ns, a->name) < std::tie(b->created, b->ns, b->name);
}

bool books_less(const Pod& a, const Pod& b) {
  const Compute first = run_room_in(a.spec->request);
  const Compute second = run_room_in(b.spec->request);
  return std::tie(first.cpu, first.memory) < std::tie(second.cpu, second.memory);
}

class RoomAssessor {
 public:
  RoomAssessor(const Objects& objects, const ProfileStore& profiles, RunsMemory& memory, Time now)
      : objects_(objects), profiles_(profiles), memory_(memory), now_(now) {}

  RunRoom assess(std::span<const LiveRun> runs, Duration shortage_time) && {
    recently_ = now_ - shortage_time;
    subtract_other_pods(runs);
    std::erase_if(memory_.shortages, [&](const auto& entry) { return entry.second.until <= now_; });
    if (runs.empty()) memory_.assumed_bookings = {};
    if (runs.empty() && memory_.shortages.empty()) return std::move(room_);

    planned_ = objects_;
    for (const LiveRun& run : runs) run.anchor->node.empty() ? add_waiting(run) : add_placed(run);
    erase_if(memory_.assumed_bookings, [&](const auto& entry) { return entry.second.used != now_; });
    std::ranges::sort(room_.waiting, is_older, [](const WaitingAnchor& each) { return each.planned.get(); });
    give_nodes_their_room();
    add_runs_to_come(shortage_time);
    room_.objects = std::make_shared<const Objects>(std::move(planned_));
    return std::move(room_);
  }

 private:
  void subtract_other_pods(std::span<const LiveRun> runs) {
    room_.nodes.reserve(objects_.nodes.size());
    for (const NodePtr& node : objects_.nodes) {
      NodeRoom& room = room_.nodes[node->name] = {.for_runs = Compute::of(node->allocatable)};
      by_name_.emplace(identity(node->name), &room);
    }
    for (const PodPtr& pod : objects_.pods) {
      NodeRoom* node = room_around(*pod);
      if (node == nullptr || pod->finished()) continue;
      const Resources& request = pod->spec->request;
      if (!request.others.empty()) node->booked += run_room_in(request);
      node->for_runs = node->for_runs - Compute::of(request);
    }
    for (const LiveRun& run : runs) {
      if (NodeRoom* node = room_around(*run.anchor))
        node->for_runs += Compute::of(run.anchor->spec->request) + run.beside;
    }
  }

  [[nodiscard]] NodeRoom* room_around(const Pod& pod) const {
    NodeRoom* const* room = find_in(by_name_, identity(pod.node));
    return room != nullptr ? *room : nullptr;
  }

  [[nodiscard]] DemandSources sources_of(const LiveRun& run) {
    std::optional<RunRecord> learned;
    if (const auto key = ProfileKey::of(run.anchor->ns, *run.anchor->work)) {
      const auto [known, is_new] = learned_.try_emplace(*key);
      if (const Profile* profile = is_new ? profiles_.find(*key) : nullptr) known->second = merged_runs(*profile);
      learned = known->second;
    }
    if (!learned && run.followers > 0) learned = RunRecord{run.demand};
    return {.learned = learned};
  }

  void add_waiting(const LiveRun& run) {
    const Pod& anchor = *run.anchor;
    if (!anchor.pending()) return;
    room_.has_pending_anchors = true;
    PodPtr& planned = planned_.pods[run.position];
    const Compute booked = run_room_in(anchor.spec->request);
    if (booked != Compute{}) {
      const Compute followers = booked - Compute::of(anchor.spec->request);
      const auto possible = booking_among(memory_.shapes, anchor, {.stated = {followers.cpu, followers.memory}});
      if (possible && possible->too_large) planned = with_booking(anchor, possible->amount);
      room_.waiting.push_back({planned, booked});
    } else if (const auto booking = booking_among(memory_.shapes, anchor, sources_of(run))) {
      planned = with_booking(anchor, booking->amount);
    } else {
      planned = with_booking(anchor, Compute::of(anchor.spec->request) + run.demand.largest);
    }
  }

  void add_placed(const LiveRun& run) {
    const Pod& anchor = *run.anchor;
    if (room_around(anchor) == nullptr) return;
    NodeRoom& node = *room_around(anchor);
    const Compute most = node.for_runs.at_least(kLeastRoom);
    const Compute requested = (Compute::of(anchor.spec->request) + run.demand.peak).at_most(most);
    if (const Compute booked = run_room_in(anchor.spec->request); booked != Compute{}) {
      node.overrun += requested.at_least(booked) - booked;
      return;
    }
    const Compute need = booking_within(most, anchor, sources_of(run)).amount.at_least(requested);
    node.unbooked += need;
    PodPtr& planned = planned_.pods[run.position];
    planned = booked_copy(planned, need);
    if (anchor.created >= recently_) {
      node.recent += need;
      recent_unbooked_.push_back(planned.get());
    }
  }

  // The copy of the last pass, if that is still right.
  PodPtr booked_copy(const PodPtr& anchor, const Compute& need) {
    AssumedBooking& assumed = memory_.assumed_bookings[anchor.get()];
    if (!assumed.planned || run_room_in(assumed.planned->spec->request) != need) {
      assumed = {anchor, with_booking(*anchor, need)};
    }
    assumed.used = now_;
    return assumed.planned;
  }

  void give_nodes_their_room() {
    for (NodePtr& node : planned_.nodes) {
      NodeRoom room = room_.nodes.at(node->name);
      room.unbooked = {};  // here those anchors request it
      if (run_room_in(node->allocatable) == room.to_advertise()) continue;
      Node copy = *node;
      set_run_room(copy.allocatable, room.to_advertise());
      node = std::make_shared<const Node>(std::move(copy));
    }
  }

  // By their node rules, which tell pools apart: the largest unbooked anchor, and how many have no room.
  [[nodiscard]] std::unordered_map<Shared<NodeRules>, RoomShortage> count_unbooked() {
    struct Pool {
      const Pod* largest = nullptr;
      int runs = 0;
    };
    std::unordered_map<Shared<NodeRules>, Pool> pools;
    std::ranges::sort(recent_unbooked_, is_older);
    for (const Pod* anchor : recent_unbooked_) {
      Pool& pool = pools[anchor->spec->node_rules];
      if (pool.largest == nullptr || books_less(*pool.largest, *anchor)) pool.largest = anchor;
      NodeRoom& node = *room_around(*anchor);
      node.recent = node.recent - run_room_in(anchor->spec->request);  // what came after it
      if (!(node.booked + node.overrun + node.unbooked - node.recent).fits_in(node.for_runs)) ++pool.runs;
    }
    std::unordered_map<Shared<NodeRules>, RoomShortage> shortages;
    for (const auto& [rules, pool] : pools) shortages[rules] = {next_anchor_like(*pool.largest), pool.runs};
    return shortages;
  }

  void add_runs_to_come(Duration shortage_time) {
    for (const auto& [rules, pool] : count_unbooked()) {
      const auto known = memory_.shortages.find(rules);
      const bool is_new = known == memory_.shortages.end();
      if (pool.runs > 0 && (is_new ? memory_.shortages.size() < kMaxShortages : pool.runs >= known->second.runs)) {
        memory_.shortages[rules] = {pool.next_anchor, std::min(pool.runs, kMaxRunsToCome - 1), now_ + shortage_time};
      } else if (is_new) {
        planned_.pods.push_back(pool.next_anchor);
      }
    }
    for (const auto& [rules, shortage] : memory_.shortages) {
      for (int number = 0; number <= shortage.runs; ++number) {
        Pod pod = *shortage.next_anchor;
        pod.name = fmt::format("{}-{}", pod.name, number + 1);
        pod.node = "an overfull node";  // no real name has a space
        room_.runs_to_come.push_back(std::make_shared<const Pod>(std::move(pod)));
      }
    }
  }

  const Objects& objects_;
  const ProfileStore& profiles_;
  RunsMemory& memory_;
  Time now_;
  RunRoom room_;
  Objects planned_;
  Time recently_;
  ByIdentity<NodeRoom*> by_name_;
  std::vector<const Pod*> recent_unbooked_;  // placed anchors, as planned
  std::unordered_map<ProfileKey, std::optional<RunRecord>> learned_;
};

}  // namespace

Compute NodeRoom::to_advertise() const { return (for_runs - overrun - unbooked).at_least(booked).at_least(kLeastRoom); }

RunRoom assess_run_room(const Objects& objects, std::span<const LiveRun> runs, const ProfileStore& profiles,
                        RunsMemory& memory, Duration scan_interval, Time now) {
  memory.has_seen_runs = memory.has_seen_runs || !runs.empty();
  return RoomAssessor{objects, profiles, memory, now}.assess(
      runs, std::min(kShortageScans * scan_interval, kMaxShortageTime));
}

}  // namespace stepdown
