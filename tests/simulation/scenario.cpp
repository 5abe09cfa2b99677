#include "tests/simulation/scenario.hpp"

#include <algorithm>
#include <numeric>

#include "core/cluster/marks.hpp"
#include "tests/simulation/autoscaler.hpp"
#include "tests/simulation/users.hpp"

namespace stepdown::simulation {
namespace {

// Longer than any timer, cooldown or back-off.
constexpr Duration kSilence = 90min;
// Enough for the longest queue of builds that a scenario can leave.
constexpr Duration kMaxSettling = 7 * 24h;

// Once nothing arrives and nothing fails, the builds must end and the autoscaler must fall silent.
void let_settle(World& world, const Kubernetes& kubernetes) {
  world.faults = {};
  const Time began = world.clock.now();
  const auto is_working = [&](const auto& entry) {
    const Pod& pod = *entry.second;
    const NodePtr node = kubernetes.nodes().find(pod.node.str());
    return node && node->ready && is_build(pod) && !pod.work->placeholder;
  };
  for (Time last_build = began; world.clock.now() - std::max(world.last_write, last_build) < kSilence;) {
    if (world.clock.now() - began > kMaxSettling) return world.promise_broken("the cluster never settled");
    world.clock.run_for(10min);
    if (std::ranges::any_of(kubernetes.pods().all(), is_working)) last_build = world.clock.now();
  }
}

void check_settled(World& world, const Kubernetes& kubernetes, const Cloud& cloud) {
  for (const auto& [name, node] : kubernetes.nodes().all()) {
    if (node->cordoned || node->find_taint(kDeletionTaint) != nullptr || node->find_taint(kSoftTaint) != nullptr ||
        node->find_taint(kRetiringTaint) != nullptr) {
      world.promise_broken(fmt::format("{} was left with a mark of ours", name));
    }
    const NodeGroup& group = *std::ranges::find(cloud.groups(), node->labels.get("group"), &NodeGroup::id);
    if (group.target > group.min && kubernetes.pods_on(node->name).empty()) {
      world.promise_broken(fmt::format("{} was left standing empty", name));
    }
  }
  const bool could_grow =
      std::ranges::any_of(cloud.groups(), [](const NodeGroup& each) { return each.target < each.max; });
  for (const PodPtr& pod : kubernetes.pods_on({})) {
    // A task whose assistant went with a dead node has nowhere to go.
    if (could_grow && pod->spec->affinity.empty()) world.promise_broken(fmt::format("{} was left pending", pod->name));
  }
}

}  // namespace

Duration RunResult::mean_wait() const {
  return std::reduce(waits.begin(), waits.end()) / std::max<std::ptrdiff_t>(std::ssize(waits), 1);
}

RunResult run(const Scenario& scenario) {
  World world{scenario};
  Kubernetes kubernetes{world};
  Cloud cloud{world, kubernetes};
  Users users{world, kubernetes};
  Autoscaler autoscaler{world, kubernetes, cloud};
  world.clock.run_for(scenario.length);
  cloud.bill();
  let_settle(world, kubernetes);
  check_settled(world, kubernetes, cloud);
  return std::move(world.result);
}

}  // namespace stepdown::simulation
