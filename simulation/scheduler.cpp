#include "simulation/scheduler.hpp"

#include <algorithm>
#include <cmath>

namespace stepdown::simulation {
namespace {

constexpr int kMaxScore = 100;
constexpr int kTaintTolerationWeight = 3;
constexpr int kNodeAffinityWeight = 2;

struct Feasible {
  Host* host;
  int soft_taints;
  int preference;
};

int untolerated(const Pod& pod, const Node& node, Effect effect) {
  if (!pod.spec->node_rules->tolerations.empty()) return 0;
  return static_cast<int>(std::ranges::count(node.taints, effect, &Taint::effect));
}

bool passes_filters(const Pod& pod, const Host& host) {
  const Node& node = *host.node;
  return (!node.cordoned || !pod.spec->node_rules->tolerations.empty()) &&
         untolerated(pod, node, Effect::NoSchedule) == 0 && fits_in(pod.spec->request, node.allocatable - host.used);
}

// NodeResourcesFit and NodeResourcesBalancedAllocation.
int resource_scores(const Pod& pod, const Host& host, bool packs) {
  const double cpu = ratio(host.used.cpu + pod.spec->request.cpu, host.node->allocatable.cpu);
  const double memory = ratio(host.used.memory + pod.spec->request.memory, host.node->allocatable.memory);
  const double fullness = (cpu + memory) / 2;
  return static_cast<int>(kMaxScore * (packs ? fullness : 1 - fullness)) +
         static_cast<int>(kMaxScore * (1 - std::abs(cpu - memory) / 2));
}

int preference_for(const Node& node, const FillOrder& preferred) {
  const Symbol* hostname = node.labels.find(kHostnameLabel);
  for (std::size_t tier = 0; hostname != nullptr && tier < preferred.size(); ++tier) {
    if (std::ranges::count(preferred[tier], *hostname) > 0) return weight_of_tier(tier);
  }
  return 0;
}

int normalized(int value, int highest) { return highest > 0 ? kMaxScore * value / highest : 0; }

}  // namespace

Host* choose_node(const Pod& pod, const FillOrder& preferred, std::span<Host> hosts, bool packs, Chance& chance) {
  std::vector<Feasible> feasible;
  for (Host& host : hosts) {
    if (!passes_filters(pod, host)) continue;
    feasible.push_back(
        {&host, untolerated(pod, *host.node, Effect::PreferNoSchedule), preference_for(*host.node, preferred)});
  }
  if (feasible.empty()) return nullptr;
  const int most_taints = std::ranges::max(feasible, {}, &Feasible::soft_taints).soft_taints;
  const int most_preferred = std::ranges::max(feasible, {}, &Feasible::preference).preference;

  Host* best = nullptr;
  int best_score = -1;
  std::size_t ties = 0;
  for (const Feasible& each : feasible) {
    const int score = kTaintTolerationWeight * (kMaxScore - normalized(each.soft_taints, most_taints)) +
                      kNodeAffinityWeight * normalized(each.preference, most_preferred) +
                      resource_scores(pod, *each.host, packs);
    if (score < best_score) continue;
    ties = score > best_score ? 1 : ties + 1;
    best_score = score;
    if (chance.one_in(ties)) best = each.host;
  }
  return best;
}

}  // namespace stepdown::simulation
