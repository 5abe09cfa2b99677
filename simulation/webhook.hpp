#pragma once

#include <optional>

#include "core/runs/advertising.hpp"
#include "simulation/world.hpp"

namespace stepdown::simulation {

// Books room for anchors by the real webhook's rules, and checks the promise that none books while nobody provides it.
class Webhook {
 public:
  explicit Webhook(World& world) : world_(world) {}

  void receive(const WriteOffer& write);
  [[nodiscard]] PodPtr admit(const PodPtr& anchor, const Demand& demand, std::optional<Time> paused_since);
  [[nodiscard]] FillOrder preferences_of(const Pod& pod) const;

 private:
  World& world_;
  std::optional<BookingOffer> offer_;
};

}  // namespace stepdown::simulation
