#include "core/waiting/wait_tracker.hpp"

#include <algorithm>

#include <fmt/ranges.h>

namespace stepdown {
namespace {

// An anchor that does no work would count its run's wait a second time.
bool is_tracked(const Pod& pod) { return is_build(pod) && !pod.work->placeholder; }
bool is_bound_build(const PodPtr& pod) { return pod != nullptr && !pod->node.empty() && is_tracked(*pod); }

}  // namespace

std::vector<const Pod*> newly_bound_builds(std::span<const PodChange> changes) {
  std::vector<const Pod*> builds;
  for (const auto& [before, after] : changes) {
    if (is_bound_build(after) && !is_bound_build(before)) builds.push_back(after.get());
  }
  return builds;
}

Duration EndedWait::length() const {
  Duration sum{};
  for (const WaitSpell& spell : spells) sum += spell.length;
  return sum;
}

WaitCause EndedWait::cause() const { return std::ranges::max_element(spells, {}, &WaitSpell::length)->reason.cause; }

std::string EndedWait::spells_in_words() const {
  std::vector<std::string> parts;
  for (const auto& [reason, spent] : spells) {
    if (spent >= 1s)
      parts.push_back(fmt::format("{} {}: {}", format_age(spent), name_of(reason.cause), reason.message));
  }
  return fmt::to_string(fmt::join(parts, "; "));
}

std::string EndedWait::story() const {
  const std::string end = node.empty() ? "and was not seen to get a node" : fmt::format("for {}", node);
  return fmt::format("{} waited {} {} ({})", pod, format_age(length()), end, spells_in_words());
}

void WaitTracker::Waiting::count_to(Time time) {
  if (time <= counted_to) return;
  so_far.spells[spell].length += time - counted_to;
  counted_to = time;
}

void WaitTracker::Waiting::begin(const WaitSummary& reason) {
  std::vector<WaitSpell>& spells = so_far.spells;
  const auto earlier = std::ranges::find_if(spells, [&](const WaitSpell& each) {
    return each.reason.cause == reason.cause && each.reason.group == reason.group;
  });
  spell = static_cast<std::size_t>(earlier - spells.begin());
  if (earlier == spells.end()) spells.push_back({reason});
  if (!reason.group.empty()) so_far.group = reason.group;
}

// What came before is put down to the first cause that is seen.
WaitTracker::Waiting WaitTracker::first_seen(const Pod& pod, const WaitSummary& reason, Time now) {
  return {.so_far = {.pod = with_job(pod.key(), job_in_words(pod)), .uid = pod.uid, .spells = {{reason}}},
          .counted_to = std::min(pod.created, now)};
}

std::vector<EndedWait> WaitTracker::observe(std::span<const Pod* const> newly_bound, std::span<const Wait> waits,
                                            const ClusterState& cluster, Time now) {
  static const WaitSummary unseen{WaitCause::Scheduler, {}, "no pass saw it pending"};
  auto were_waiting = std::exchange(waiting_, {});
  const auto take = [&](const Pod& pod, const WaitSummary& reason) {
    auto known = were_waiting.extract(pod.uid.str());
    return known ? std::move(known.mapped()) : first_seen(pod, reason, now);
  };

  for (const auto& [pod, reason] : waits) {
    if (!is_tracked(*pod)) continue;
    Waiting waiting = take(*pod, reason);
    waiting.count_to(now);
    waiting.begin(reason);
    waiting_.emplace(pod->uid.str(), std::move(waiting));
  }

  std::vector<EndedWait> ended;
  for (const Pod* pod : newly_bound) {
    if (!has_begun_) break;
    Waiting waiting = take(*pod, unseen);
    // The kubelet's clock may be wrong, so it only says where between two passes the wait ended.
    waiting.count_to(std::min(pod->started.value_or(now), now));
    waiting.so_far.node = pod->node;
    if (const auto node = cluster.nodes.find(pod->node); node != cluster.nodes.end() && node->second.group) {
      waiting.so_far.group = cluster.groups[*node->second.group].id();
    }
    ended.push_back(std::move(waiting.so_far));
  }
  for (auto& [uid, waiting] : were_waiting) ended.push_back(std::move(waiting.so_far));
  has_begun_ = true;
  return ended;
}

}  // namespace stepdown
