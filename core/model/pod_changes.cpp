#include "core/model/pod_changes.hpp"

#include <algorithm>
#include <span>
#include <string_view>

#include <boost/unordered/unordered_flat_map.hpp>

namespace stepdown {

std::vector<PodChange> PodChanges::advance_to(const All<Pod>& pods) {
  std::vector<PodChange> changes;
  All<Pod> next(pods.size());
  std::vector<std::size_t> unmatched;
  // The cache keeps its order, so a pod is mostly found just after the one before it.
  constexpr std::size_t kLookAhead = 8;
  for (std::size_t at = 0, cursor = 0; at < pods.size(); ++at) {
    const auto nearby = std::span{last_}.subspan(cursor, std::min(kLookAhead, last_.size() - cursor));
    if (const auto found = std::ranges::find(nearby, pods[at]); found != nearby.end()) {
      next[at] = std::move(*found);
      cursor += found - nearby.begin() + 1;
    } else {
      unmatched.push_back(at);
    }
  }
  changes.reserve(unmatched.size());
  boost::unordered_flat_map<const Pod*, PodPtr*> others;
  for (PodPtr& pod : last_) {
    if (pod != nullptr) others.emplace(pod.get(), &pod);
  }
  for (const std::size_t at : unmatched) {
    const auto known = others.find(pods[at].get());
    next[at] = known != others.end() ? std::move(*known->second) : nullptr;
    if (next[at] == nullptr) changes.push_back({nullptr, next[at] = pods[at]});
  }

  All<Pod> left = std::exchange(last_, std::move(next));
  std::erase(left, nullptr);
  if (left.empty()) return changes;
  boost::unordered_flat_map<std::string_view, PodPtr*, std::hash<std::string_view>> by_uid(left.size());
  for (PodPtr& pod : left) by_uid.emplace(pod->uid.view(), &pod);
  for (PodChange& change : changes) {
    if (const auto old = by_uid.find(change.after->uid.view()); old != by_uid.end())
      change.before = std::move(*old->second);
  }
  for (PodPtr& pod : left) {
    if (pod != nullptr) changes.push_back({std::move(pod), nullptr});
  }
  return changes;
}

}  // namespace stepdown
