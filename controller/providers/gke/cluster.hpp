#pragma once

// A GKE cluster, as far as we read it.

#include <optional>
#include <string>
#include <vector>

#include "controller/providers/common/syntax.hpp"
#include "controller/providers/gce/migs.hpp"

namespace stepdown::gke {

struct PoolBounds {
  int min = 0;
  int max = 0;
  bool total = false;  // over all its zones, not for each
};

struct Pool {
  std::string name;
  std::vector<gce::MigName> migs;
  std::optional<PoolBounds> autoscaling;  // present if GKE's own autoscaler is on
  bool ours = false;
  bool settled = true;  // neither being made nor being deleted
};

// What a new pool takes from its cluster.
struct PoolDefaults {
  std::string service_account;
  std::vector<std::string> oauth_scopes;
  int disk_gib = 100;
};

struct Cluster {
  std::vector<std::string> zones;
  std::vector<Pool> pools;
  ResourceLimits limits;
  PoolDefaults defaults;

  [[nodiscard]] const Pool* find(std::string_view pool) const;
};

// Each throws Error.
[[nodiscard]] Pool decode_pool(Json pool);
[[nodiscard]] Cluster decode_cluster(Json cluster);

// The pool's groups, if it is to be scaled: one of ours, one that `named` lists or, with no list, an autoscaled one.
[[nodiscard]] std::vector<gce::ChosenMig> groups_of(const Pool& pool, const std::vector<NodeRange>& named);

}  // namespace stepdown::gke
