#include "core/runs/booking.hpp"

#include <algorithm>
#include <tuple>

#include "core/demand/hypothetical_pods.hpp"
#include "core/fit/node_rules.hpp"
#include "core/fit/schedulers.hpp"
#include "core/model/pool.hpp"
#include "core/model/run_room.hpp"

namespace stepdown {
namespace {

// Runs that share a node seldom peak together, and when they do a task only waits.
constexpr int kPercentOfPeak = 75;
// Room that a run can do without is booked only up to here, so that one stray pod does not rule a node out.
constexpr int kMaxPercentOfNode = 90;

// A run of which nothing is known gets a share of a node, or of this if the node is larger.
constexpr Compute kUsualNode{Quantity::units(16), Quantity::units(std::int64_t{64} << 30)};
constexpr int kDefaultPercentIfWaiting = 25;
constexpr int kDefaultPercentIfRefused = 50;

struct DemandEstimate {
  Demand demand;
  BookingBasis basis;
};

DemandEstimate estimate_without_annotations(const Compute& room, const Pod& anchor, const DemandSources& sources) {
  const auto& declared = sources.declared;
  const auto& learned = sources.learned;
  Demand demand = declared ? declared->demand : Demand{};
  const bool all_declared = declared && !declared->has_unknown_followers;
  if (all_declared && !(declared->has_unstated_requests && learned)) return {demand, BookingBasis::Spec};

  // A pipeline that is still on its first run may have shown only its smallest task.
  const bool waits = followers_can_wait(anchor);
  if (learned) demand = demand.at_least(learned->demand);
  if (all_declared || (learned && (learned->ended || !waits))) return {demand, BookingBasis::Profile};

  const Compute share = room.at_most(kUsualNode).percent(waits ? kDefaultPercentIfWaiting : kDefaultPercentIfRefused);
  const Compute guess = share - Compute::of(anchor.spec->request);
  return {demand.at_least({guess, guess}), BookingBasis::Default};
}

DemandEstimate estimate_demand(const Compute& room, const Pod& anchor, const DemandSources& sources) {
  DemandEstimate estimate = estimate_without_annotations(room, anchor, sources);
  const StatedDemand& stated = sources.stated;
  for (Compute* amount : {&estimate.demand.largest, &estimate.demand.peak}) {
    *amount = {stated.cpu.value_or(amount->cpu), stated.memory.value_or(amount->memory)};
  }
  if (stated.cpu || stated.memory) estimate.basis = BookingBasis::Annotation;
  return estimate;
}

}  // namespace

std::string_view name_of(BookingBasis basis) {
  switch (basis) {
    case BookingBasis::Annotation: return "annotation";
    case BookingBasis::Spec: return "spec";
    case BookingBasis::Profile: return "profile";
    case BookingBasis::Default: break;
  }
  return "default";
}

bool followers_can_wait(const Pod& anchor) { return anchor.work->placeholder; }

bool suits_shape(const Pod& pod, const Node& shape) {
  const NodeRules& rules = *pod.spec->node_rules;
  Resources own = pod.spec->request;
  set_run_room(own, {});
  return fits_in(own, shape.allocatable) && has_labels(shape, rules.node_selector) &&
         tolerates_taints(rules.tolerations, shape) && NodeMatcher{rules.affinity}.matches(shape);
}

Booking booking_within(const Compute& room, const Pod& anchor, const DemandSources& sources) {
  const auto [demand, basis] = estimate_demand(room, anchor, sources);
  const Compute own = Compute::of(anchor.spec->request);
  const Compute needed = own + (followers_can_wait(anchor) ? demand.largest : demand.peak);
  const Compute wanted = (own + demand.peak.percent(kPercentOfPeak)).at_most(room.percent(kMaxPercentOfNode));
  return {needed.at_most(room).at_least(wanted), basis, !needed.fits_in(room)};
}

std::optional<Booking> booking_among(std::span<const Node> shapes, const Pod& anchor, const DemandSources& sources) {
  const auto merit = [](const Booking& booking) {
    return std::tuple{!booking.too_large, booking.amount.cpu, booking.amount.memory};
  };
  std::optional<Booking> best;
  for (const Node& shape : shapes) {
    if (!suits_shape(anchor, shape)) continue;
    const Booking booking = booking_within(Compute::of(shape.allocatable), anchor, sources);
    if (!best || merit(booking) > merit(*best)) best = booking;
  }
  return best;
}

PodPtr with_booking(const Pod& anchor, const Compute& amount) {
  Resources request = anchor.spec->request;
  set_run_room(request, amount);
  return with_request(anchor, request);
}

bool may_book(const Pod& pod) {
  // Kueue and its like hold a pod back for good if it asks for a resource that has no quota.
  static const Symbol queue = "kueue.x-k8s.io/queue-name";
  const bool queued = pod.scheduling == Scheduling::Gated || pod.labels->contains(queue);
  return pod.work->role == Role::Anchor && pod.node.empty() && has_default_filters(*pod.spec) && !queued &&
         !has_run_room(pod.spec->request);
}

}  // namespace stepdown
