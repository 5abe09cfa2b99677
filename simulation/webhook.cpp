#include "simulation/webhook.hpp"

#include "core/runs/booking.hpp"

namespace stepdown::simulation {

void Webhook::receive(const WriteOffer& write) {
  offer_ = write.offer ? std::optional{write.offer->received_at(world_.clock.now())} : std::nullopt;
}

FillOrder Webhook::preferences_of(const Pod& pod) const {
  const bool is_open = world_.scenario.has_webhook && offer_ && offer_->open_at(world_.clock.now());
  return is_open && is_packed(*pod.work) ? offer_->fill_order : FillOrder{};
}

PodPtr Webhook::admit(const PodPtr& anchor, const Demand& demand, std::optional<Time> paused_since) {
  const Time now = world_.clock.now();
  if (!world_.scenario.has_webhook || !offer_ || !offer_->open_at(now) || !may_book(*anchor)) return anchor;
  const auto booking = booking_among(offer_->shapes, *anchor, {.declared = DeclaredDemand{demand}});
  if (!booking) return anchor;

  ++world_.result.bookings;
  const Duration time_to_notice = 14 * world_.scenario.policy.scan_interval + world_.scenario.faults.watch_lag;
  if (now - world_.last_leading_pass > time_to_notice) {
    world_.promise_broken(fmt::format("{} had to book while no controller ran", anchor->name));
  }
  if (paused_since && now - *paused_since > time_to_notice) {
    world_.promise_broken(fmt::format("{} had to book in a pause", anchor->name));
  }
  return with_booking(*anchor, booking->amount);
}

}  // namespace stepdown::simulation
