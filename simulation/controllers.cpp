#include "simulation/controllers.hpp"

#include <algorithm>

namespace stepdown::simulation {

Controllers::Controllers(World& world, Kubernetes& kubernetes, Cloud& cloud) : world_(world) {
  for (int made = 0; made < world.scenario.replicas; ++made) replicas_.emplace_back(world, kubernetes, cloud).start();
  kubernetes.on_news = [this](const LoopEvent& news) {
    for (Replica& replica : replicas_) replica.hear(news);
  };
  elect_after({});
}

void Controllers::elect_after(Duration delay) {
  world_.clock.after(delay, [this] {
    if (std::ranges::any_of(replicas_, &Replica::leads)) return;
    Replica& lucky = any_replica();
    if (lucky.serving()) return lucky.set_leading(true);
    if (std::ranges::any_of(replicas_, &Replica::serving)) elect_after(1s);
  });
}

}  // namespace stepdown::simulation
