#include "core/scaleup/pod_histories.hpp"

#include "core/fit/schedulers.hpp"

namespace stepdown {
namespace {

// The scheduler tries a pod again as soon as room appears.
constexpr Duration kRefusalReportTime = 5s;
// But it may have thousands of others to try first.
constexpr Duration kRefusalPurchaseTime = 2min;

}  // namespace

PodHistories::PodHistories(std::span<const Need> needs, const ScaleUpMemory& memory, Time now) : now_(now) {
  if (memory.pods.empty()) return;
  for (const auto& [pod, origin] : needs) {
    const auto known = memory.pods.find(pod->key());
    if (known != memory.pods.end() && known->second.uid == pod->uid.str()) of(*pod) = known->second;
  }
}

PodHistory* PodHistories::find(const Pod& pod) {
  const auto entry = entries_.find(&pod);
  return entry != entries_.end() ? &entry->second.history : nullptr;
}

bool PodHistories::note_refused(const Pod& pod) {
  if (pod.scheduling != Scheduling::Unschedulable) return false;
  Entry& entry = entries_[&pod];
  entry.refused = true;
  const Time since = entry.history.refused_since.value_or(now_);
  entry.history.refused_since = since;
  return now_ - since >= kRefusalReportTime;
}

bool PodHistories::needs_new_node(const Pod& pod) const {
  const auto entry = entries_.find(&pod);
  if (entry == entries_.end()) return false;
  const PodHistory& history = entry->second.history;
  // Another scheduler may hold a pod back on purpose, as for a gang or a queue's quota.
  return !history.had_node && history.refused_since && now_ - *history.refused_since >= kRefusalPurchaseTime &&
         has_default_filters(*pod.spec);
}

void PodHistories::note_placed(const Pod& pod) {
  if (const auto entry = entries_.find(&pod); entry != entries_.end()) entry->second.placed = true;
}

void PodHistories::save(ScaleUpMemory& memory) && {
  memory.pods.clear();
  for (auto& [pod, entry] : entries_) {
    PodHistory& history = entry.history;
    if (!entry.refused && !needs_new_node(*pod)) history.refused_since.reset();
    if (!entry.placed) history.purchase.reset();
    history.uid = pod->uid.str();
    if (history.purchase || history.had_node || history.refused_since)
      memory.pods.emplace(pod->key(), std::move(history));
  }
}

}  // namespace stepdown
