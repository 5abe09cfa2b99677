#include "core/runs/offering.hpp"

namespace stepdown {

Duration offer_time(Duration scan_interval) {
  return std::max<Duration>(std::chrono::ceil<std::chrono::seconds>(12 * scan_interval), 5s);
}

std::optional<Offer> Offering::due(OfferTerms terms, Duration scan_interval, Time now) const {
  const bool is_urgent = terms.holds_runs != last_.terms.holds_runs || terms.refusing != last_.terms.refusing;
  const int scans = failing_ ? 1 : is_urgent ? 0 : terms == last_.terms ? 2 : 1;
  if (now - attempted_ < scans * scan_interval) return std::nullopt;
  return Offer{now, offer_time(scan_interval), std::move(terms)};
}

bool Offering::record(const Offer& offer, CallResult result, Time now) {
  const bool was_failing = std::exchange(failing_, result != CallResult::Done);
  attempted_ = offer.renewed;
  if (result == CallResult::Done) last_ = offer;
  if (result == CallResult::Done || lapses_ == Time{}) lapses_ = offer.renewed + offer.lasts;
  if (result == CallResult::Refused) lapses_ = now;
  return failing_ && !was_failing;
}

}  // namespace stepdown
