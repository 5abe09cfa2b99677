#pragma once

#include <optional>

#include "core/runs/calls.hpp"
#include "core/runs/offer.hpp"

namespace stepdown {

struct WriteOffer {
  Symbol ns;
  Offer offer;

  bool operator==(const WriteOffer&) const = default;
};

// Keeps the offer renewed, and knows whether the webhook can still be following it.
class Offering {
 public:
  // Nothing while the last one that was written will do.
  [[nodiscard]] std::optional<Offer> due(OfferTerms terms, Duration scan_interval, Time now) const;

  // Returns whether a failure is news, and not one more of a streak.
  bool record(const Offer& offer, CallResult result, Time now);

  // Whether we lack a right that holding needs, or have failed to renew the offer for so long that the webhook is
  // opening the nodes.
  [[nodiscard]] bool has_lapsed(Time now) const { return failing_ && now >= lapses_; }

  [[nodiscard]] bool has_announced_refusal(const Symbol& ns) const { return last_.terms.refusing.contains(ns); }

 private:
  Offer last_;
  Time attempted_;
  Time lapses_;
  bool failing_ = false;
};

// Outlasts a restart, or a change of leader. A Lease holds whole seconds.
[[nodiscard]] Duration offer_time(Duration scan_interval);

}  // namespace stepdown
