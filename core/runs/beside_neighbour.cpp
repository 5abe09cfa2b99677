#include "core/runs/beside_neighbour.hpp"

#include "core/fit/schedulers.hpp"

namespace stepdown {

void order_placeholders(Ledger& ledger, RunsMemory& memory, const RunsPolicy& policy, RunsPlan& plan, Time now) {
  // Namespaces take turns, so that one with thousands of runs leaves placeholders for the others.
  std::map<Symbol, int> turns;
  std::vector<std::pair<int, const Pod*>> by_turn;
  for (const Need& need : plan.needs) {
    if (policy.asks_neighbour() && !ledger.fitter(*need.pod).pinned())
      by_turn.emplace_back(turns[need.pod->ns]++, need.pod);
  }
  std::ranges::stable_sort(by_turn, {}, [](const auto& each) { return each.first; });
  std::vector<const Pod*> needs;
  std::ranges::copy(std::views::values(by_turn), std::back_inserter(needs));

  plan.orders = memory.placeholders.order(Origin::Held, needs, plan.placeholders, ledger, policy.placeholders(), now);
  memory.placeholders.give_way(plan.orders, plan.placeholders, ledger);
  plan.add_calls(plan.orders);
  plan.has_waiting_pods = plan.has_waiting_pods || memory.placeholders.awaits_cache();
}

void note_refused_size(const Run& run, RunsMemory& memory, const RunsPolicy& policy, Time now) {
  constexpr std::size_t kMaxRefusedSizes = 100;
  Resources followers = run.booking().least;
  followers.pods = {};
  const auto says_as_much = [&](const RefusedSize& each) {
    return each.rules == run.anchor->spec->node_rules && fits_in(each.followers, followers);
  };
  if (run.booking().is_guess() || followers == Resources{} || memory.refused_sizes.size() >= kMaxRefusedSizes ||
      std::ranges::any_of(memory.refused_sizes, says_as_much))
    return;
  memory.refused_sizes.push_back({run.anchor->spec->node_rules, followers, now + 2 * policy.provision_time});
}

void note_if_unheld(const Run& run, RunsMemory& memory) {
  const RunMemory& seen = *run.memory;
  const bool could_be_held = has_default_filters(*run.anchor->spec) && run.anchor->spec->unmodelled.empty();
  if (could_be_held && !seen.was_held && seen.first_seen > memory.first_look && !run.followers_can_wait() &&
      seen.booking->amount != Resources{})
    memory.last_unheld_run = std::max(seen.first_seen, memory.last_unheld_run.value_or(Time{}));
}

bool awaits_neighbour(const Pod& pod, const Unmet& unmet, const RunsPolicy& policy, Time now) {
  return !policy.has_provider && unmet.origin == Origin::Pending &&
         std::holds_alternative<waiting::NoGroupGrows>(unmet.why) &&
         now - pod.created < std::min(policy.provision_time, traits_of(pod.work->engine).patience / 2);
}

}  // namespace stepdown
