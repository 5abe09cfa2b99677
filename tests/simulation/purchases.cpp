#include "tests/simulation/purchases.hpp"

#include <algorithm>

#include "core/cluster/marks.hpp"

namespace stepdown::simulation {
namespace {

// A try after this long is a new matter.
constexpr Duration kFreshStart = 2h;
// A stale view or a lost reply can cost one more purchase.
constexpr int kPurchasesExcused = 2;

}  // namespace

void PurchaseAudit::grew(const Symbol& group) {
  std::set<std::string> waiting;
  for (const PodPtr& pod : kubernetes_.pods_on({})) {
    // No node is bought for a pinned task, so it says nothing of those bought for headroom.
    if (pod->spec->affinity.empty()) waiting.insert(pod->name.str());
  }
  Streak& streak = streaks_[group];
  const Time now = world_.clock.now();
  if (waiting.empty() || waiting != streak.waiting || now - streak.last_increase > kFreshStart) streak = {waiting};
  streak.last_increase = now;
  ++streak.increases;
  // One that other pods took was needed all the same.
  const std::size_t unhelpful = std::ranges::count_if(
      streak.unlike_template, [&](const Symbol& node) { return !kubernetes_.has_had_a_pod(node); });
  // Headroom buys nodes too, and so does a node that is being replaced.
  const auto is_being_replaced = [](const NodePtr& node) { return node->find_taint(kReplacingTaint) != nullptr; };
  const HeadroomPolicy& headroom = world_.scenario.policy.headroom;
  const std::size_t buyers = waiting.size() + headroom.rules.size() + (headroom.follows_arrivals ? 1 : 0) +
                             std::ranges::count_if(kubernetes_.nodes().list(), is_being_replaced);
  if (streak.increases > kPurchasesExcused && unhelpful >= kPurchasesExcused * buyers) {
    world_.promise_broken(fmt::format("{} grew again, after {} of its nodes had not helped {}", group, unhelpful,
                                      fmt::join(waiting, ", ")));
  }
}

void PurchaseAudit::came_unlike_template(const Symbol& group, const std::string& instance, const Symbol& node) {
  ++world_.findings.nodes_unlike_template;
  Streak& streak = streaks_[group];
  if (streak.booting.erase(instance) > 0) streak.unlike_template.push_back(node);
}

void PurchaseAudit::taken_away(const Symbol& group, const Symbol& node) {
  std::erase(streaks_[group].unlike_template, node);
}

}  // namespace stepdown::simulation
