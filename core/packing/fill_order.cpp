#include "core/packing/fill_order.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

#include "core/model/sort.hpp"

namespace stepdown {
namespace {

// The scheduler gives 200 points to the feasible node of the greatest weight, and to the others in proportion. It gives
// up to 100 for being empty, so each weight is about half of the one before.
constexpr std::array kTierWeights{100, 55, 30, 16, 9, 5, 2, 1};
// How many of a group's nodes are in each tier or an earlier one. In a larger group the last three tiers stretch.
constexpr std::array<std::size_t, kTierWeights.size()> kTierEnds{1, 2, 3, 5, 8, 12, 18, 32};
constexpr std::size_t kUnstretched = 8;
constexpr std::size_t kMaxHostnames = 512;
constexpr std::size_t kMaxOfTierInPod = 8;
constexpr double kFull = 0.9;  // few builds fit such a node, so it would waste a tier

std::size_t tier_of(std::size_t rank, std::size_t group_size) {
  if (rank >= kUnstretched && group_size > kTierEnds.back())
    rank = kUnstretched + (rank - kUnstretched) * (kTierEnds.back() - kUnstretched) / (group_size - kUnstretched);
  return std::ranges::upper_bound(kTierEnds, rank) - kTierEnds.begin();
}

// The engines' own containers and their users' services, which often have a small request where the build has none.
bool only_assists(std::string_view container) {
  constexpr std::array kNames{"agent", "checkout", "helper", "jnlp", "sidecar", "wait"};
  return std::ranges::count(kNames, container) > 0 || container.starts_with("sidecar-") ||
         container.starts_with("svc-") || is_injected_sidecar(container);
}

bool has_requests(const Requirements& resources) {
  return !resources.requests.get(kCpu).is_zero() || !resources.requests.get(kMemory).is_zero();
}

}  // namespace

bool work_has_requests(const PodContainers& pod) {
  return has_requests(pod.pod_level) || std::ranges::any_of(pod.containers, [&](const Container& each) {
           return has_requests(each.resources) && (pod.containers.size() == 1 || !only_assists(each.name));
         });
}

int weight_of_tier(std::size_t tier) { return kTierWeights[std::min(tier, kTierWeights.size() - 1)]; }

FillOrder fill_order_of(std::vector<NodeToFill> nodes) {
  std::erase_if(nodes, [](const NodeToFill& node) { return node.fullness >= kFull || node.hostname.empty(); });
  // The node with the most work left will be paid for anyway. This saved more than fullness or time alone.
  sort_by(nodes, [](const NodeToFill& node) {
    return std::tuple{node.retiring, -to_seconds(node.time_to_empty) * node.fullness,
                      std::string_view{node.hostname.str()}};
  });
  std::map<Symbol, std::size_t> ranked;
  std::vector<std::tuple<std::size_t, Symbol, Symbol>> by_rank;
  for (const NodeToFill& node : nodes) by_rank.emplace_back(ranked[node.group]++, node.hostname, node.group);
  std::ranges::sort(by_rank);
  by_rank.resize(std::min(by_rank.size(), kMaxHostnames));

  FillOrder order;
  for (const auto& [rank, hostname, group] : by_rank) {
    const std::size_t tier = tier_of(rank, std::min(ranked[group], kMaxHostnames));
    order.resize(std::max(order.size(), tier + 1));
    order[tier].push_back(hostname);
  }
  for (std::vector<Symbol>& tier : order) std::ranges::sort(tier);
  return order;
}

FillOrder sample_of(const FillOrder& order, std::uint64_t draw) {
  FillOrder sample;
  for (const std::vector<Symbol>& tier : order) {
    const std::size_t first = tier.size() > kMaxOfTierInPod ? draw % tier.size() : 0;
    std::vector<Symbol>& taken = sample.emplace_back();
    for (std::size_t at = 0; at < std::min(tier.size(), kMaxOfTierInPod); ++at)
      taken.push_back(tier[(first + at) % tier.size()]);
  }
  return sample;
}

}  // namespace stepdown
