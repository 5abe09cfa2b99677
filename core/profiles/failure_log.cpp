#include "core/profiles/failure_log.hpp"

#include <algorithm>
#include <tuple>

#include "core/profiles/build_usage.hpp"

namespace stepdown {
namespace {

// Both kinds of harm are for want of memory, so a cut in cpu is not to blame for either.
bool has_less_memory(const Pod& pod) { return pod.traits->memory_given_back > Quantity{}; }

}  // namespace

bool FailureLog::may_matter(const Pod& pod) { return pod.failure != Failure::None || has_less_memory(pod); }

bool FailureLog::note(const PodPtr& pod, Time now) {
  if (!may_matter(*pod) || now - pod->created > kMaxAge) return false;
  if (pod->failure == Failure::None) {
    if (pod->created < start_) seen_healthy_.insert(pod->uid);
    return false;
  }
  if (pod->work->job.empty() && pod->work->role != Role::Follower && !has_less_memory(*pod)) return false;
  const bool harmed = is_harm(pod->failure);
  if (const auto known = entries_.find(pod->uid); known != entries_.end()) {
    if (!harmed || is_harm(known->second.pod->failure)) return false;
  } else if (entries_.size() >= (harmed ? kMaxEntries : kMaxEntries / 2)) {
    return false;
  }
  entries_[pod->uid] = {pod};
  return harmed;
}

All<Pod> FailureLog::add_to(Objects& objects, Time now) {
  // A harm is remembered for longer than it is listed, because a watch that starts again repeats it.
  std::erase_if(entries_, [&](const auto& each) {
    const Entry& entry = each.second;
    return entry.passes == kPassesListed && (!is_harm(entry.pod->failure) || now - entry.pod->created > kMaxAge);
  });
  All<Pod> harmed;
  for (auto& [uid, entry] : entries_) {
    if (entry.passes == kPassesListed) continue;
    const bool news = entry.passes == 0 && (entry.pod->created >= start_ || seen_healthy_.contains(uid));
    if (news && is_harm(entry.pod->failure) && has_less_memory(*entry.pod)) harmed.push_back(entry.pod);
    objects.failed_pods.push_back(entry.pod);
    ++entry.passes;
  }
  std::ranges::sort(objects.failed_pods, {}, [](const PodPtr& pod) { return std::tie(pod->created, pod->uid); });

  if (now - start_ > kMaxAge) seen_healthy_.clear();
  return harmed;
}

}  // namespace stepdown
