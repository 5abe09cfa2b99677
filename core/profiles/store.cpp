#include "core/profiles/store.hpp"

#include <algorithm>
#include <chrono>
#include <map>
#include <tuple>

namespace stepdown {
namespace {

constexpr Duration kProfileLifetime = std::chrono::days{35};  // a monthly job keeps its profile
constexpr int kScansBetweenWrites = 6;
constexpr std::size_t kMaxWritesPerPass = 50;
// Less than the limit, so that there is always room for the new profiles of one pass.
constexpr std::size_t kProfilesKept = kMaxProfiles - 500;

}  // namespace

// A change in the cluster is someone else's, and wins, unless it may be the echo of an earlier write of ours.
void ProfileStore::Entry::take(const ProfilePtr& from_cluster) {
  if (stored == from_cluster) return;
  stored = from_cluster;
  if (attempted && current && stored->updated <= current->updated && *stored != *current) return;
  current = stored;
  unwritten = false;
  urgent = false;
}

void ProfileStore::Entry::give_up() {
  current = nullptr;
  unwritten = true;
}

void ProfileStore::sync(const Objects& objects, Time now) {
  can_store_ = objects.available("Profile");
  if (can_store_) ++syncs_;
  for (const ProfilePtr& profile : objects.profiles) {
    Entry& entry = entries_[profile->key];
    entry.take(profile);
    entry.listed = syncs_;
  }
  for (auto& [key, entry] : entries_) {
    if (entry.current && now - entry.current->updated > kProfileLifetime) entry.give_up();
  }
  if (entries_.size() > kProfilesKept) shed_excess();
  // Deleting a profile is how a user makes us forget.
  std::erase_if(entries_, [&](const auto& each) {
    const Entry& entry = each.second;
    return entry.stored ? entry.listed != syncs_ : !entry.current;
  });
}

// The namespace that has the most loses its oldest, so a flood of names in one costs the others nothing.
void ProfileStore::shed_excess() {
  std::map<Symbol, std::vector<Entry*>> by_namespace;
  for (auto& [key, entry] : entries_) {
    if (entry.current) by_namespace[key.ns].push_back(&entry);
  }
  std::vector<std::pair<std::size_t, Entry*>> ranked;  // by how many in its namespace are newer
  for (auto& [ns, own] : by_namespace) {
    std::ranges::sort(own, std::greater{},
                      [](const Entry* entry) { return std::tie(entry->current->updated, entry->current->key); });
    for (std::size_t newer = 0; newer < own.size(); ++newer) ranked.emplace_back(newer, own[newer]);
  }
  std::ranges::stable_sort(ranked, {}, [](const auto& each) { return each.first; });
  for (std::size_t at = kProfilesKept; at < ranked.size(); ++at) ranked[at].second->give_up();
}

const Profile* ProfileStore::find(const ProfileKey& key) const {
  const auto found = entries_.find(key);
  return found != entries_.end() ? found->second.current.get() : nullptr;
}

std::vector<ProfilePtr> ProfileStore::all() const {
  std::vector<ProfilePtr> profiles;
  for (const auto& [key, entry] : entries_) {
    if (entry.current) profiles.push_back(entry.current);
  }
  std::ranges::sort(profiles, {}, &Profile::key);
  return profiles;
}

Profile* ProfileStore::edit(const ProfileKey& key, Time now, Urgency urgency) {
  if (entries_.size() >= kMaxProfiles && !entries_.contains(key)) return nullptr;
  Entry& entry = entries_[key];
  // A copy, because a write under way may hold the last one.
  const auto profile = std::make_shared<Profile>(entry.current ? *entry.current : Profile{.key = key});
  profile->updated = std::chrono::floor<std::chrono::seconds>(now);
  entry.current = profile;
  entry.unwritten = true;
  entry.urgent = entry.urgent || urgency == Urgency::Urgent;
  return profile.get();
}

std::vector<ProfileWrite> ProfileStore::due_writes(Duration scan_interval, Time now) const {
  if (!can_store_) return {};
  std::vector<std::tuple<bool, Time, ProfileKey>> due;
  for (const auto& [key, entry] : entries_) {
    if (!entry.unwritten) continue;
    const Time last = entry.attempted.value_or(entry.stored ? entry.stored->updated : Time{});
    if (entry.urgent || now - last >= kScansBetweenWrites * scan_interval) due.emplace_back(!entry.urgent, last, key);
  }
  std::ranges::sort(due);
  due.resize(std::min(due.size(), kMaxWritesPerPass));
  std::vector<ProfileWrite> writes;
  writes.reserve(due.size());
  for (const auto& [routine, last, key] : due) writes.push_back({key, entries_.at(key).current});
  return writes;
}

bool ProfileStore::record_write(const ProfileWrite& write, bool succeeded, Time now) {
  const bool is_news = !succeeded && !failing_;
  failing_ = !succeeded;
  const auto found = entries_.find(write.key);
  if (found == entries_.end()) return is_news;
  Entry& entry = found->second;
  const bool latest = entry.current == write.profile;
  entry.attempted = now;
  if (latest || !succeeded) entry.urgent = false;
  if (latest && succeeded) entry.unwritten = false;
  return is_news;
}

}  // namespace stepdown
