#include "webhook/offer_watch.hpp"

#include "core/model/backoff.hpp"
#include "io/codec/runs.hpp"
#include "io/edits/release_runs.hpp"
#include "io/log/log.hpp"
#include "io/os/clock.hpp"

namespace stepdown {
namespace {

constexpr Duration kCheckInterval = 250ms;
constexpr ExponentialBackoff kRetryPauses{kTimeForAdmissions, 5min};

// A renewal counts from when we hear of it, so the controller's clock need not agree with ours.
std::function<Offer(Json)> offer_decoder() {
  return [stated = std::optional<Time>{}, heard = Time{}](Json lease) mutable {
    Offer offer = decode_offer(lease);
    if (stated != offer.renewed) heard = stated ? wall_now() : std::min(offer.renewed, wall_now());
    stated = std::exchange(offer.renewed, heard);
    return offer;
  };
}

}  // namespace

OfferWatch::OfferWatch(const kube::Client& client, const std::string& home, bool dry_run)
    : client_(client),
      home_(home),
      offers_(client,
              kube::resources::kLeases.in(home).with_fields(fmt::format("metadata.name={}", kOfferLease)).as_optional(),
              offer_decoder()) {
  if (!dry_run) releaser_ = std::jthread{[this](const std::stop_token& stop) { release_when_abandoned(stop); }};
}

std::shared_ptr<const Offer> OfferWatch::open_offer() const {
  const auto offer = offers_.find(home_, kOfferLease);
  return offer && offer->open_at(wall_now()) ? offer : nullptr;
}

bool OfferWatch::protects_builds() const {
  const auto offer = offers_.find(home_, kOfferLease);
  return offer && offer->protects_builds_at(wall_now());
}

// While our own watch is broken, silence says nothing of the controller.
bool OfferWatch::is_abandoned() const {
  const auto offer = open_offer();
  return offers_.synced() && offers_.staleness() == 0s && (!offer || !offer->terms.holds_runs);
}

// Returns whether nothing is left to do.
bool OfferWatch::release(const std::stop_token& stop, bool& has_warned) const {
  ReleasedRuns released;
  try {
    released = release_runs(client_, [&] { return is_abandoned() && !stop.stop_requested(); }, {stop});
  } catch (const Error& error) {
    released.faults.emplace_back(error.what());
  }
  if (released.nodes + released.pods > 0) {
    log::info("no controller holds runs any more; nodes opened: {}, gates lifted: {}", released.nodes, released.pods);
  }
  if (!released.faults.empty() && !stop.stop_requested() && !std::exchange(has_warned, true)) {
    log::warn("runs may still be held: {}", released.faults.front());
  }
  return released.faults.empty();
}

void OfferWatch::release_when_abandoned(const std::stop_token& stop) const {
  bool may_hold_runs = false;
  bool has_seen_lease = false;
  while (sleep_for(stop, kCheckInterval)) {
    // A Lease that is there when we start may have held runs before that.
    const auto lease = offers_.find(home_, kOfferLease);
    if (lease && (!std::exchange(has_seen_lease, true) || (lease->terms.holds_runs && lease->open_at(wall_now()))))
      may_hold_runs = true;
    if (!may_hold_runs || !is_abandoned()) continue;
    bool has_warned = false;
    std::ignore = release(stop, has_warned);
    for (Duration pause = kRetryPauses.first; sleep_for(stop, pause) && is_abandoned();
         pause = kRetryPauses.after(pause)) {
      if (!release(stop, has_warned)) continue;
      may_hold_runs = false;
      break;
    }
  }
}

}  // namespace stepdown
