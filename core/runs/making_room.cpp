#include "core/runs/making_room.hpp"

#include "core/model/pool.hpp"
#include "core/runs/closing.hpp"
#include "core/scaledown/drain_rules.hpp"
#include "core/scaledown/hidden_work.hpp"
#include "core/scaleup/new_nodes.hpp"

namespace stepdown {
namespace {

bool is_intruder(const Pod& pod, const NodeBooks::Entry& entry) {
  const bool of_a_run = pod.work->role == Role::Anchor || pod.work->role == Role::Follower;
  return !pod.node.empty() && !of_a_run && !comes_with_node(pod) && pod.created >= entry.oldest_anchor &&
         tolerates_closed_nodes(pod);
}

// A refusal stands for as long as a run that was held then still is. Otherwise that run would count on the eviction
// again, and give up the node that was bought in its place.
void forget_evictions(const RunsPlan& plan, RunsMemory& memory, const RunsPolicy& policy, Time now) {
  Time longest_held = Time::max();
  for (const auto& [anchor, held] : plan.held) longest_held = std::min(longest_held, held.since);
  std::erase_if(memory.evicted, [&](const auto& entry) {
    const RunsMemory::Evicted& eviction = entry.second;
    return now - eviction.at > policy.provision_time && !(eviction.refused && longest_held <= eviction.at);
  });
}

}  // namespace

void make_booked_room(std::span<const NodeId> nodes, const Objects& objects, const Ledger& ledger,
                      const NodeBooks& books, RunsMemory& memory, const RunsPolicy& policy, RunsPlan& plan, Time now) {
  forget_evictions(plan, memory, policy, now);
  std::erase_if(memory.intruders, [&](const auto& entry) { return now - entry.second > policy.provision_time; });
  std::optional<Budgets> budgets;
  std::optional<DrainRules> rules;
  const ServedBuilds served(objects.pods);
  const auto may_be_moved = [&](const Pod& pod) {
    if (served.of(pod) != nullptr) return false;
    if (!rules)
      rules.emplace(objects.workloads, budgets.emplace(objects.budgets), policy.drain, policy.expendable_cutoff, now);
    return std::holds_alternative<fate::Moved>(rules->fate_of(pod));
  };

  for (const NodeId node : nodes) {
    const NodeBooks::Entry& entry = books.of(node);
    Resources lacking = max_of(Resources{} - ledger.free(node) - entry.reserved, {});
    if (lacking == Resources{}) continue;
    const auto is_in_the_way = [&](const Pod& pod) { return min_of(lacking, pod.spec->request) != Resources{}; };
    const auto count_as_gone = [&](const Pod& pod) { lacking = max_of(lacking - pod.spec->request, {}); };
    const auto evict = [&](const Pod& pod) {
      if (!memory.evicted.contains(eviction_key(pod)))
        plan.calls.emplace_back(Eviction{make_pooled(pod), pod.traits->grace_period});
      count_as_gone(pod);
    };

    for (const Pod* pod : ledger.pods_on(node)) {
      if (pod->terminating() || pod->is_our_placeholder()) count_as_gone(*pod);  // ours give way by themselves
    }
    for (const Pod* pod : books.placeholders_on(node)) {
      if (pod->terminating() || pod->is_our_placeholder()) continue;
      if (pod->spec->priority < entry.highest_priority && is_in_the_way(*pod)) evict(*pod);
    }
    for (const Pod* pod : ledger.pods_on(node)) {
      if (pod->terminating() || !is_in_the_way(*pod) || !is_intruder(*pod, entry)) continue;
      if (memory.intruders.insert_or_assign(pod->uid, now).second) {
        plan.notices.push_back(
            {RunNotice::Kind::RoomTaken, PodRef::of(*pod),
             fmt::format("it tolerates every taint, and has taken room that runs had booked on {}", pod->node),
             job_in_words(*pod)});
      }
      if (pod->spec->priority <= entry.highest_priority && may_be_moved(*pod)) evict(*pod);
    }
  }
}

}  // namespace stepdown
