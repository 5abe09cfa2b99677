#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/model/objects.hpp"
#include "io/codec/json.hpp"
#include "io/kube/cache.hpp"
#include "io/metrics/probes.hpp"

namespace stepdown {

// A cache of every kind that a pass reads.
class Watches {
 public:
  // What has reached the caches. Any thread may read and clear a flag.
  struct News {
    std::atomic<bool> pod_unschedulable = false;
    std::atomic<bool> follower_unschedulable = false;
    std::atomic<bool> pod_held = false;
    std::atomic<bool> anything = false;
  };

  // `on_pod` runs on a cache's thread for each version of a pod, even one that no pass will see, and
  // `on_pod_gone` for the last version of one that has finished or been deleted.
  Watches(const kube::Client& client, News& news, const std::function<void(Json, const PodPtr&)>& on_pod,
          std::function<void(Json)> on_pod_gone);
  ~Watches();

  // Adds the events in which another autoscaler answers the placeholder pods of this namespace.
  void watch_neighbour(const kube::Client& client, const Symbol& ns);

  [[nodiscard]] const Caches& caches() const { return caches_; }
  // Why no decision may rest on them, or "". An optional kind is never the cause.
  [[nodiscard]] std::string fault() const;
  // An optional kind counts as unavailable while it is missing, not listed yet or stale.
  [[nodiscard]] Objects objects() const;

 private:
  class KindCache;

  std::vector<std::unique_ptr<KindCache>> kinds_;
  Caches caches_;  // the same
  std::optional<kube::Cache<NeighbourEvent>> neighbour_events_;
};

}  // namespace stepdown
