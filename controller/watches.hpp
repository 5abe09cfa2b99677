#pragma once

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
  // `on_demand` runs on a cache's thread, once a pod that the scheduler has refused is in the cache.
  // `on_pod` runs there for each version of a pod, even one that no pass will see.
  Watches(const kube::Client& client, const std::function<void()>& on_demand,
          const std::function<void(Json, const PodPtr&)>& on_pod);
  ~Watches();

  [[nodiscard]] const Caches& caches() const { return caches_; }
  // Why no decision may rest on them, or "". An optional kind is never the cause.
  [[nodiscard]] std::string fault() const;
  // An optional kind counts as unavailable while it is missing, not listed yet or stale.
  [[nodiscard]] Objects objects() const;

 private:
  class KindCache;

  std::vector<std::unique_ptr<KindCache>> kinds_;
  Caches caches_;  // the same
};

}  // namespace stepdown
