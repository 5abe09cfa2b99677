#include "controller/watches.hpp"

#include <utility>

#include "core/demand/hypothetical_pods.hpp"
#include "core/loop/messages.hpp"
#include "io/codec/decode.hpp"
#include "io/kube/objects.hpp"

namespace stepdown {
namespace {

// Long enough for a watch to reconnect.
constexpr Duration kMaxStaleness = 5s;

// Reading every pod from etcd would be most of what our start costs the API server. A node's last check does not rest
// on this cache, so a list that lags cannot cost a build.
kube::Resource watched_resource(const Kind& kind) {
  const kube::Resource resource = kube::resource_of(kind);
  return kind.name == "Pod" ? resource.with_cached_first_list() : resource;
}

}  // namespace

class Watches::KindCache : public kube::AnyCache {
 public:
  KindCache(const kube::Client& client, const Kind& kind, AnyDecoder decode, std::function<void()> on_change,
            std::function<void(Json)> on_delete = {})
      : AnyCache(client, watched_resource(kind), std::move(decode), std::move(on_change), kind.codec.decode_leniently,
                 std::move(on_delete)),
        kind_(kind) {}

  void copy_to(Objects& objects) const {
    bool available = !kind_.optional() || staleness() <= kMaxStaleness;
    if (available) available = for_each([&](const AnyObject& object) { kind_.codec.add(objects, object); });
    if (!available) objects.unavailable_kinds.emplace(kind_.name);
  }

 private:
  const Kind& kind_;
};

Watches::Watches(const kube::Client& client, News& news, const std::function<void(Json, const PodPtr&)>& on_pod,
                 std::function<void(Json)> on_pod_gone) {
  const Kind& pods = kind_named("Pod");
  // A flag is raised only once the pod is in the cache.
  const auto decoded = std::make_shared<News>();
  const AnyDecoder decode = any_decoder<Pod>([](Json json) { return without_spent_pin(decode_pod(json)); });
  const auto decode_and_note = [decoded, on_pod, decode](Json json, const AnyObject& previous) {
    AnyObject object = decode(json, previous);
    const Pod& pod = *static_cast<const Pod*>(object.get());
    if (pod.pending() && pod.scheduling == Scheduling::Unschedulable)
      (must_join_anchor(pod) ? decoded->follower_unschedulable : decoded->pod_unschedulable) = true;
    if (pod.pending() && pod.scheduling == Scheduling::Held && object != previous) decoded->pod_held = true;
    on_pod(json, std::static_pointer_cast<const Pod>(object));
    return object;
  };
  const auto announce = [decoded, &news] {
    if (decoded->pod_unschedulable.exchange(false)) news.pod_unschedulable = true;
    if (decoded->follower_unschedulable.exchange(false)) news.follower_unschedulable = true;
    if (decoded->pod_held.exchange(false)) news.pod_held = true;
    news.anything = true;
  };
  kinds_.push_back(std::make_unique<KindCache>(client, pods, decode_and_note, announce, std::move(on_pod_gone)));
  for (const Kind& kind : object_kinds()) {
    if (&kind != &pods)
      kinds_.push_back(std::make_unique<KindCache>(client, kind, kind.codec.decode, [&news] { news.anything = true; }));
  }
  for (const auto& cache : kinds_) caches_.push_back(cache.get());
}

Watches::~Watches() = default;

void Watches::watch_neighbour(const kube::Client& client, const Symbol& ns) {
  neighbour_events_.emplace(client,
                            kube::resources::kEvents.in(ns.str()).with_fields("involvedObject.kind=Pod").as_optional(),
                            decode_neighbour_event);
}

std::string Watches::fault() const {
  for (const kube::AnyCache* cache : caches_) {
    if (cache->resource().optional) continue;
    if (const kube::CacheHealth health = cache->health(); health.synced && health.staleness > kMaxStaleness) {
      return fmt::format("the watch of {} is stale: {}", cache->resource().plural, health.fault);
    }
  }
  return first_unsynced(caches_);
}

Objects Watches::objects() const {
  Objects objects;
  objects.pods.reserve(kinds_.front()->size() * 101 / 100);  // more may come meanwhile
  for (const auto& cache : kinds_) cache->copy_to(objects);
  if (neighbour_events_) objects.neighbour_events = neighbour_events_->all();
  std::erase_if(objects.neighbour_events, [](const auto& event) { return event->pod_uid.empty(); });
  return objects;
}

}  // namespace stepdown
