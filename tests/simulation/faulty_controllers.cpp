#include "tests/simulation/faulty_controllers.hpp"

#include <algorithm>

#include "core/cluster/marks.hpp"

namespace stepdown::simulation {
namespace {

constexpr Duration kMaxRestartTime = 20s;
constexpr Duration kLeaseDuration = 15s;
constexpr Duration kGracePeriod = 20s;
constexpr Duration kMaxPause = 40min;
constexpr Duration kMaxAbsence = 2h;

}  // namespace

FaultyControllers::FaultyControllers(TestWorld& world, FaultyKubernetes& kubernetes, Cloud& cloud)
    : Controllers(world, kubernetes, cloud), world_(world), kubernetes_(kubernetes) {
  now_and_then(&Faults::crash_every, &FaultyControllers::crash);
  now_and_then(&Faults::absence_every, &FaultyControllers::scale_to_zero);
  now_and_then(&Faults::rollout_every, &FaultyControllers::roll_out);
  now_and_then(&Faults::failover_every, &FaultyControllers::lose_lease);
  now_and_then(&Faults::pause_every, &FaultyControllers::pause);
  now_and_then(&Faults::retire_every, &FaultyControllers::retire_a_node);
  now_and_then(&Faults::clock_step_every, &FaultyControllers::step_clock);
}

void FaultyControllers::now_and_then(Duration Faults::* mean_gap, void (FaultyControllers::*fault)()) {
  if (world_.faults.*mean_gap == 0s) return;
  world_.clock.after(world_.chance.until_next(world_.faults.*mean_gap), [this, mean_gap, fault] {
    if (world_.faults.*mean_gap > 0s) (this->*fault)();
    now_and_then(mean_gap, fault);
  });
}

void FaultyControllers::crash() {
  Replica& replica = any_replica();
  if (!replica.serving()) return;
  ++world_.findings.crashes;
  replica.kill();
  restart_later(replica);
}

void FaultyControllers::scale_to_zero() {
  const Duration absence = world_.chance.up_to(kMaxAbsence);
  for (Replica& replica : replicas_) {
    if (!replica.serving()) continue;
    replica.kill();
    world_.clock.after(absence, [this, &replica] { restart_later(replica); });
  }
}

void FaultyControllers::roll_out() {
  Replica& replica = any_replica();
  if (!replica.serving()) return;
  replica.shut_down();
  world_.clock.after(kGracePeriod, [this, &replica] {
    replica.kill();
    restart_later(replica);
  });
}

void FaultyControllers::lose_lease() {
  const auto leader = std::ranges::find_if(replicas_, &Replica::leads);
  if (leader == replicas_.end()) return;
  ++world_.findings.failovers;
  leader->set_leading(false);
  elect_after(kLeaseDuration);
}

void FaultyControllers::pause() {
  if (kubernetes_.paused_since()) return;
  ++world_.findings.pauses;
  kubernetes_.set_paused(true);
  world_.clock.after(world_.chance.up_to(kMaxPause), [this] { kubernetes_.set_paused(false); });
}

void FaultyControllers::retire_a_node() {
  const All<Node> nodes = kubernetes_.nodes().list();
  if (nodes.empty()) return;
  const Symbol name = nodes[world_.chance.below(nodes.size())]->name;
  kubernetes_.edit_node(name, [](Node& node) { node.annotations[kRetireAnnotation] = "true"; });
  if (!world_.chance.one_in(4)) return;
  world_.clock.after(world_.chance.up_to(kMaxPause), [this, name] {
    kubernetes_.edit_node(name, [](Node& node) { node.annotations.erase(kRetireAnnotation); });
  });
}

void FaultyControllers::step_clock() {
  Replica& replica = any_replica();
  replica.set_clock_error(world_.chance.pick<Duration>({-1h, 1h}));
  const Duration length = world_.chance.up_to(1h);
  world_.clock_wrong_until = std::max(world_.clock_wrong_until, world_.clock.now() + length);
  world_.clock.after(length, [&replica] { replica.set_clock_error({}); });
}

void FaultyControllers::restart_later(Replica& replica) {
  elect_after(kLeaseDuration);
  world_.clock.after(1s + world_.chance.up_to(kMaxRestartTime), [this, &replica] {
    replica.start();
    elect_after(kLeaseDuration);
  });
}

}  // namespace stepdown::simulation
