#include "core/scaleup/unused_room.hpp"

#include <set>

#include "core/fit/identity.hpp"
#include "core/fit/schedulers.hpp"
#include "core/model/backoff.hpp"

namespace stepdown {
namespace {

// A scheduler that means to use a new node has done so by then.
constexpr int kScansToUseRoom = 6;

}  // namespace

bool UnusedRoom::is_passed_over(const Pod& pod, Time now) const {
  const Pause* pause = pauses_.empty() ? nullptr : find_in(pauses_, pod.uid);
  return pause != nullptr && now < pause->until;
}

void UnusedRoom::take_back(const ScaleUpPlan& plan, Ledger& ledger, const ClusterPolicy& policy, Duration scan_interval,
                           Time now) {
  const auto before = std::exchange(had_room_since_, {});
  std::erase_if(pauses_, [&](const auto& entry) { return now - entry.second.until > policy.backoff_reset; });
  std::set<std::pair<Symbol, Symbol>> growing_gangs;
  std::vector<std::pair<const Pod*, NodeId>> placed;
  for (const auto& [pod, answer] : plan.answers) {
    if (!pod->pending() || is_headroom(*pod) || has_default_filters(*pod->spec)) continue;
    if (std::holds_alternative<need::Bought>(answer)) growing_gangs.insert({pod->ns, pod->traits->gang});
    const auto* room = std::get_if<need::Placed>(&answer);
    if (room != nullptr && now - pod->created > policy.provision_time) placed.emplace_back(pod, room->node);
  }
  std::ranges::sort(placed, {}, [](const auto& each) { return std::tie(each.first->ns, each.first->name); });
  for (const auto& [pod, node] : placed) {
    // A gang starts only once its last node has come.
    if (!pod->traits->gang.empty() && growing_gangs.contains({pod->ns, pod->traits->gang})) continue;
    ledger.lift(*pod, node);
    const Time* known = find_in(before, pod->uid);
    const Time since = had_room_since_[pod->uid] = known != nullptr ? *known : now;
    if (now - since < kScansToUseRoom * scan_interval) continue;
    // Its queue may open, so it is tried again, ever more seldom.
    Pause& pause = pauses_[pod->uid];
    pause.length = pause.length == 0s
                       ? policy.max_backoff
                       : ExponentialBackoff{policy.max_backoff, policy.backoff_reset}.after(pause.length);
    pause.until = now + pause.length;
  }
}

}  // namespace stepdown
