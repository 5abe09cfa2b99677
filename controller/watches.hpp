#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "core/model/objects.hpp"
#include "io/kube/cache.hpp"
#include "io/metrics/probes.hpp"

namespace stepdown {

// A cache of every kind that a pass reads.
class Watches {
 public:
  // `on_demand` runs on a cache's thread, once a pod that the scheduler has refused is in the cache.
  Watches(const kube::Client& client, std::function<void()> on_demand);

  [[nodiscard]] const Caches& caches() const { return caches_; }
  // Why no decision may rest on them, or "".
  [[nodiscard]] std::string fault() const;
  [[nodiscard]] Objects objects() const;

 private:
  template <class T>
  using Decode = std::type_identity_t<std::function<T(Json)>>;

  template <class T>
  void watch(const kube::Client& client, kube::Resource resource, All<T> Objects::* list, Decode<T> decode,
             Decode<T> lenient_decode = {}, std::function<void()> on_change = {});

  Caches caches_;
  std::vector<std::function<void(Objects&)>> copiers_;  // they own the caches
};

}  // namespace stepdown
