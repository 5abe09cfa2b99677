#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "io/kube/cache.hpp"
#include "io/metrics/probes.hpp"
#include "webhook/eviction_guard.hpp"
#include "webhook/guarded_work.hpp"

namespace stepdown::webhook {

// A review holds only the pod's name, and no review may wait on the API server, so pods and runners are watched.
class WatchedBuilds {
 public:
  explicit WatchedBuilds(const kube::Client& client);

  // Nothing if evicting the pod would lose no work, and also while the watch of pods cannot be trusted.
  [[nodiscard]] std::optional<RunningWork> find(std::string_view ns, std::string_view name) const;
  // Why the guard cannot judge yet, or "". What we may not read is not waited for.
  [[nodiscard]] std::string unreadiness() const;
  [[nodiscard]] Caches caches() const { return {&pods_, &runners_}; }

 private:
  class RunnerCache : public kube::AnyCache {
   public:
    explicit RunnerCache(const kube::Client& client);
    // Null also while the watch cannot be trusted.
    [[nodiscard]] std::shared_ptr<const GuardedRunner> find(std::string_view ns, std::string_view name) const;
  };

  kube::Cache<GuardedPod> pods_;
  RunnerCache runners_;
};

}  // namespace stepdown::webhook
