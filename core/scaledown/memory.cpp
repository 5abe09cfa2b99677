#include "core/scaledown/memory.hpp"

#include "core/cluster/marks.hpp"

namespace stepdown {
namespace {

constexpr Duration kResultLifetime = 15min;

}  // namespace

void ScaleDownMemory::restore_timers(const All<Node>& nodes, Duration ttl, Time now) {
  spare.emplace();
  for (const NodePtr& node : nodes) {
    const auto retiring = taint_time(*node, kRetiringTaint);
    const auto since = retiring ? retiring : taint_time(*node, kSoftTaint);
    if (!since || (ttl > 0s && now - *since > ttl)) continue;
    spare->emplace(node->name, SpareNode{node->uid, std::min(*since, now)});
  }
}

const SpareNode* ScaleDownMemory::find_spare(const Node& node) const {
  if (!spare) return nullptr;
  const auto found = spare->find(node.name);
  return found != spare->end() && found->second.uid == node.uid ? &found->second : nullptr;
}

void ScaleDownMemory::removal_began(const RemovalOrder& order, Time now) {
  removals.insert_or_assign(order.subject(), RemovalRecord{order, now});
  if (!order.resumed && !order.node.empty()) note(order.group(), &Activity::deleted, now);
}

void ScaleDownMemory::removal_ended(const Symbol& subject, const RemovalResult& result, Time now) {
  auto record = removals.extract(subject);
  if (!record) return;
  RemovalOrder& order = record.mapped().order;
  if (!order.node.empty()) {
    // A node that would not drain says nothing about the others, and waits out a new timer of its own.
    if (result.end == RemovalEnd::FailedToMark || result.end == RemovalEnd::FailedToDelete ||
        (result.end == RemovalEnd::InDoubt && result.outcome)) {
      note(order.group(), &Activity::failed, now);
    }
    if (result.end == RemovalEnd::Removed ||
        (result.outcome && std::holds_alternative<outcome::Unknown>(*result.outcome))) {
      deletion_requested[order.node] = now;
    }
  }
  ended.push_back({std::move(order), result, now});
}

void ScaleDownMemory::observe_deletion_marks(const All<Node>& nodes, Time now) {
  const auto before = std::exchange(deletion_requested, {});
  for (const NodePtr& node : nodes) {
    if (!is_marked_deleting(*node)) continue;
    const auto known = before.find(node->name);
    deletion_requested[node->name] = known != before.end() ? known->second : now;
  }
}

void ScaleDownMemory::forget_old_results(Time now) {
  std::erase_if(ended, [&](const EndedRemoval& removal) { return now - removal.ended > kResultLifetime; });
}

void ScaleDownMemory::note(const Symbol& group, std::optional<Time> Activity::* what, Time now) {
  activity[{}].*what = now;
  activity[group].*what = now;
}

Time ScaleDownMemory::earliest_removal(const Node& node, const ScaleDownPolicy& policy) const {
  Time earliest = lingering.until(node);
  for (const EndedRemoval& attempt : ended) {
    if (attempt.order.node != node.name) continue;
    const bool aborted = attempt.result.end == RemovalEnd::Aborted;
    earliest = std::max(earliest, attempt.ended + (aborted ? policy.removal.linger_time : policy.delay_after_failure));
  }
  return earliest;
}

std::optional<Time> ScaleDownMemory::cooldown(const Symbol& group, const ScaleDownPolicy& policy, Time now) const {
  const auto found = activity.find(policy.delays_per_group ? group : Symbol{});
  if (found == activity.end()) return std::nullopt;
  const auto end = [&](const std::optional<Time>& began, Duration delay) { return began ? *began + delay : now; };
  const Activity& last = found->second;
  const Time until = std::max({end(last.added, policy.delay_after_add), end(last.deleted, policy.delay_after_delete),
                               end(last.failed, policy.delay_after_failure)});
  return until > now ? std::optional{until} : std::nullopt;
}

}  // namespace stepdown
