#pragma once

#include "core/runs/offering.hpp"
#include "simulation/world.hpp"

namespace stepdown::simulation {

// Gates anchors by the real webhook's rules.
class Webhook {
 public:
  // `release_runs` opens every node and lifts every gate.
  Webhook(World& world, std::function<void()> release_runs) : world_(world), release_runs_(std::move(release_runs)) {}

  void receive(const WriteOffer& write);

  [[nodiscard]] PodPtr admit(const PodPtr& pod);
  [[nodiscard]] FillOrder preferences_of(const Pod& pod) const;
  [[nodiscard]] bool protects_builds() const { return offer_.protects_builds_at(world_.clock.now()); }

 private:
  [[nodiscard]] bool has_open_offer() const { return offer_.open_at(world_.clock.now()); }
  void release_if_abandoned();

  World& world_;
  std::function<void()> release_runs_;
  Offer offer_;
};

}  // namespace stepdown::simulation
