#include "io/kube/cache.hpp"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>

#include <malloc.h>

#include "core/model/backoff.hpp"
#include "io/kube/object_table.hpp"
#include "io/kube/watch.hpp"
#include "io/log/log.hpp"
#include "io/os/clock.hpp"

namespace stepdown::kube {
namespace {

constexpr Duration kPageLimit = 70s;  // the server gives up after a minute
// Jitter makes each pause up to twice as long.
constexpr ExponentialBackoff kPauses{100ms, 1500ms};
constexpr ExponentialBackoff kPausesWhileMissing{kPauses.first, 5s};
// A list that fails partway has cost the server much, and may be what it fails of.
constexpr ExponentialBackoff kPausesAfterBrokenList{800ms, 15s};
// A list that took this long to fail was under way, even if no page came.
constexpr Duration kLongList = 10s;
// A watch from too old a version opens like any other, and says so a moment later.
constexpr Duration kProbation = 500ms;
// Going from a list to a watch, or from one watch to the next, is no fault, even if each reply takes seconds.
constexpr Duration kChangeover = 10s;

ObjectKey key_of(Json object) {
  const Json metadata = object["metadata"];
  return ObjectKey::of(metadata["namespace"].string(), metadata["name"].string());
}

std::string full_name_of(Json object) {
  const Json metadata = object["metadata"];
  const std::string_view ns = metadata["namespace"].string();
  return fmt::format("{}{}{}", ns, ns.empty() ? "" : "/", metadata["name"].string());
}

}  // namespace

// Only the cache's own thread writes, so that thread reads without the lock.
struct AnyCache::State {
  const Client& client;
  Resource resource;
  AnyDecoder decode;
  std::function<void()> on_change;
  AnyDecoder lenient_decode;
  std::function<void(Json)> on_delete;

  std::mutex mutex;
  std::condition_variable_any listed;
  ObjectTable objects;
  std::uint64_t revision = 0;
  CacheHealth health;
  Steady::time_point current_at = Steady::now();
  std::optional<Steady::time_point> watching_since;
  bool reported_missing = false;
  bool list_is_partial = false;  // the latest list has given some objects, and not ended
  std::jthread thread;

  [[nodiscard]] bool watch_is_healthy() const { return watching_since && since(*watching_since) >= kProbation; }

  AnyObject decode_or_keep(const ObjectKey& key, Json object) {
    AnyObject previous = objects.find(key);
    try {
      return decode(object, previous);
    } catch (const std::exception& error) {
      log::warn("cannot decode {} {}: {}", resource.plural, full_name_of(object), error.what());
      const std::scoped_lock lock{mutex};
      ++health.undecodable;
    }
    return lenient_decode ? lenient_decode(object, previous) : previous;
  }

  void change(const std::function<void()>& edit) {
    {
      const std::scoped_lock lock{mutex};
      edit();
      ++revision;
    }
    if (on_change) on_change();
  }

  void update(Json object) {
    const ObjectKey key = key_of(object);
    const AnyObject value = decode_or_keep(key, object);
    if (value != objects.find(key)) change([&] { objects.set(key, value); });
  }

  void erase(Json object) {
    change([&] { objects.erase(key_of(object)); });
    if (on_delete) on_delete(object);
  }

  std::string relist(const std::stop_token& stop, Freshness freshness) {
    const auto start = Steady::now();
    ObjectTable fresh{objects.size()};
    const auto add = [&](Json object) {
      list_is_partial = true;
      const ObjectKey key = key_of(object);
      if (AnyObject value = decode_or_keep(key, object)) fresh.set(key, std::move(value));
    };
    list_is_partial = false;
    std::string version = client.list(resource, add, {stop, kPageLimit}, freshness);
    list_is_partial = false;
    change([&] {
      std::swap(objects, fresh);
      health.synced = true;
      health.missing = false;
      ++health.lists;
      current_at = start;
    });
    listed.notify_all();
    return version;
  }

  WatchEnd follow(std::string& version, const std::stop_token& stop) {
    const WatchCallbacks callbacks{.on_open = [this] { note_open(); },
                                   .on_update = [this](Json object) { update(object); },
                                   .on_delete = [this](Json object) { erase(object); }};
    return watch(client, resource, version, callbacks, stop);
  }

  void note_open() {
    if (reported_missing) log::info("{} can be read now", resource.plural);
    reported_missing = false;
    const std::scoped_lock lock{mutex};
    watching_since = Steady::now();
  }

  void note_missing(const std::string& why) {
    if (!reported_missing) log::info("doing without {}: {}", resource.plural, why);
    reported_missing = true;
    if (health.missing) return;
    change([&] {
      objects = {};
      health.synced = false;
      health.missing = true;
      health.fault = why;
      watching_since.reset();
    });
  }

  // Returns whether the watch had been healthy.
  bool note(const WatchEnd& end) {
    const std::scoped_lock lock{mutex};
    const bool was_healthy = watch_is_healthy();
    if (was_healthy) {
      current_at = std::max(current_at, Steady::now() - end.silence);
      health.fault.clear();
    }
    watching_since.reset();
    if (end.kind == WatchEnd::Kind::Finished) return was_healthy;
    const bool news = end.why != health.fault && end.kind != WatchEnd::Kind::Expired;
    log::write(news ? log::Level::Warn : log::Level::Debug, fmt::format("watching {}: {}", resource.plural, end.why));
    ++health.restarts;
    health.fault = end.why;
    return was_healthy;
  }

  void run(const std::stop_token& stop) {
    std::optional<std::string> version;
    Duration pause = kPauses.first;
    int broken_lists = 0;
    Freshness freshness = resource.first_list;
    while (true) {
      const auto start = Steady::now();
      Duration spent_listing{};
      WatchEnd end;
      try {
        if (!version) {
          // A later list must not go back in time, and a first that has failed may be too long for one page.
          version = relist(stop, std::exchange(freshness, Freshness::Latest));
          broken_lists = 0;
#ifndef STEPDOWN_SANITIZED  // there glibc's allocator has never been set up, and two threads would race to do it
          malloc_trim(0);   // or this thread's arena keeps the old table, which no other can use
#endif
        }
        spent_listing = since(start);
        end = follow(*version, stop);
      } catch (const StatusError& error) {
        const bool missing = after_status(error.status) == WatchEnd::Kind::Missing;
        end = {missing ? WatchEnd::Kind::Missing : WatchEnd::Kind::Refused, error.what()};
      } catch (const std::exception& error) {
        end = {WatchEnd::Kind::Refused, error.what()};
      }
      if (stop.stop_requested()) return;
      if (end.kind == WatchEnd::Kind::Missing && resource.optional) {
        note_missing(end.why);
        version.reset();
        sleep_for(stop, jittered(pause) + spent_listing);
        pause = kPausesWhileMissing.after(pause);
        continue;
      }
      const bool was_healthy = note(end);
      if (!version && (list_is_partial || since(start) >= kLongList)) {
        sleep_for(stop, jittered(kPausesAfterBrokenList.doubled(broken_lists++)));
        continue;
      }
      if (was_healthy) pause = kPauses.first;
      if (end.kind == WatchEnd::Kind::Finished) continue;
      const bool list_again = end.kind != WatchEnd::Kind::Interrupted;
      if (list_again) version.reset();
      // If every watch fails, the server spends at most half of its time on our lists.
      sleep_for(stop, jittered(pause) + (list_again && !was_healthy ? spent_listing : 0ms));
      pause = kPauses.after(pause);
    }
  }
};

AnyCache::AnyCache(const Client& client, Resource resource, AnyDecoder decode, std::function<void()> on_change,
                   AnyDecoder lenient_decode, std::function<void(Json)> on_delete)
    : state_(new State{client, std::move(resource), std::move(decode), std::move(on_change), std::move(lenient_decode),
                       std::move(on_delete)}) {
  state_->thread = std::jthread{[state = state_.get()](const std::stop_token& stop) { state->run(stop); }};
}

AnyCache::~AnyCache() = default;

const Resource& AnyCache::resource() const { return state_->resource; }

CacheHealth AnyCache::health() const {
  const std::scoped_lock lock{state_->mutex};
  CacheHealth health = state_->health;
  const Duration gap = since(state_->current_at);
  if (state_->watch_is_healthy()) {
    health.fault.clear();
  } else if (!health.missing && (!health.synced || !health.fault.empty() || gap > kChangeover)) {
    health.staleness = std::max(gap, 1ms);
  }
  return health;
}

bool AnyCache::wait_until_synced(const std::stop_token& stop, Duration limit) const {
  std::unique_lock lock{state_->mutex};
  return state_->listed.wait_for(lock, stop, limit, [this] { return state_->health.synced; });
}

std::uint64_t AnyCache::revision() const {
  const std::scoped_lock lock{state_->mutex};
  return state_->revision;
}

std::size_t AnyCache::size() const {
  const std::scoped_lock lock{state_->mutex};
  return state_->objects.size();
}

AnyObject AnyCache::find_any(std::string_view ns, std::string_view name) const {
  const ObjectKey key = ObjectKey::of(ns, name);
  const std::scoped_lock lock{state_->mutex};
  return state_->objects.find(key);
}

bool AnyCache::for_each(const std::function<void(const AnyObject&)>& visit) const {
  const std::scoped_lock lock{state_->mutex};
  for (const AnyObject& object : state_->objects.all()) visit(object);
  return state_->health.synced;
}

}  // namespace stepdown::kube
