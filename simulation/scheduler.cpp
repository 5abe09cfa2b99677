#include "simulation/scheduler.hpp"

#include <algorithm>
#include <cmath>

#include "core/cluster/marks.hpp"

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
  return admits(*host.node, pod) && fits_in(pod.spec->request, host.node->allocatable - host.used);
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

bool admits(const Node& node, const Pod& pod) {
  // The only affinity here is the one that the webhook adds.
  if (!pod.spec->node_rules->tolerations.empty())
    return !pod.spec->node_rules->affinity || !node.labels.contains(kRemovalLabel);
  const bool is_let_in = !node.closed || pod.let_in_to == kEveryNode || pod.let_in_to == node.name;
  return is_let_in && !node.cordoned && untolerated(pod, node, Effect::NoSchedule) == 0;
}

std::vector<const Pod*> choose_victims(const Pod& pod, std::span<const Host> hosts) {
  std::vector<const Pod*> fewest;
  for (const Host& host : hosts) {
    if (!admits(*host.node, pod)) continue;
    std::vector<const Pod*> lower;
    std::ranges::copy_if(host.pods, std::back_inserter(lower),
                         [&](const Pod* other) { return other->spec->priority < pod.spec->priority; });
    std::ranges::stable_sort(lower, {}, [](const Pod* other) {
      return std::pair{other->spec->priority, Quantity{} - other->spec->request.cpu};
    });
    Resources room = host.node->allocatable - host.used;
    std::size_t count = 0;
    while (count < lower.size() && !fits_in(pod.spec->request, room)) room += lower[count++]->spec->request;
    if (!fits_in(pod.spec->request, room) || (!fewest.empty() && count >= fewest.size())) continue;
    fewest.assign(lower.begin(), lower.begin() + static_cast<std::ptrdiff_t>(count));
  }
  return fewest;
}

Host* choose_node(const Pod& pod, const FillOrder& preferred, std::span<Host> hosts, bool packs, Chance& chance) {
  std::vector<Feasible> feasible;
  for (Host& host : hosts) {
    if (!passes_filters(pod, host)) continue;
    if (host.node->name == pod.nominated_node) return &host;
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
