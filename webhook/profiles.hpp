#pragma once

#include <memory>

#include "core/profiles/summary.hpp"
#include "io/kube/cache.hpp"

namespace stepdown::webhook {

// A summary of every profile, from a watch. Empty without the CRD or the right to read it. For any thread.
class WatchedProfiles {
 public:
  explicit WatchedProfiles(const kube::Client& client);

  // Null if there is none.
  [[nodiscard]] std::shared_ptr<const ProfileSummary> find(const ProfileKey& key) const {
    return summaries_.find(key.ns.str(), key.object_name());
  }
  [[nodiscard]] const kube::AnyCache& cache() const { return summaries_; }

 private:
  kube::Cache<ProfileSummary> summaries_;
};

}  // namespace stepdown::webhook
