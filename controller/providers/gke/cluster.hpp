#pragma once

// A GKE cluster, as far as we read it.

#include <optional>
#include <string>
#include <vector>

#include "controller/providers/common/syntax.hpp"
#include "controller/providers/gce/migs.hpp"
#include "core/machine/google_catalog.hpp"

namespace stepdown::gke {

struct PoolBounds {
  int min = 0;
  int max = 0;
  bool total = false;  // over all its zones, not for each
};

// The pool lists the groups of both colors: blue is being replaced by green.
struct BlueGreenUpgrade {
  std::vector<gce::MigName> blue;
  std::string phase;
};

struct Pool {
  std::string name;
  std::vector<gce::MigName> migs;
  std::optional<PoolBounds> autoscaling;  // present if GKE's own autoscaler is on
  bool ours = false;
  bool settled = true;    // neither being made nor being deleted
  bool updating = false;  // as in any upgrade or repair
  std::optional<BlueGreenUpgrade> blue_green;
  ResourceList huge_pages;
};

// What a new pool takes from its cluster.
struct PoolDefaults {
  std::string service_account;
  std::vector<std::string> oauth_scopes;
  GkeNodeDefaults node;
  std::string disk_type;
  std::string disk_key;
  // These objects are passed on as they are, in JSON. Empty: GKE's default.
  std::string shielded_instance_config;
  std::string upgrade_settings;
  std::optional<bool> auto_repair;
  std::optional<bool> auto_upgrade;
};

struct Cluster {
  std::string name;
  std::vector<std::string> zones;  // for new pools
  std::vector<Pool> pools;
  ResourceLimits limits;
  PoolDefaults defaults;

  [[nodiscard]] const Pool* find(std::string_view pool) const;
};

// Each throws Error.
[[nodiscard]] Pool decode_pool(Json pool);
[[nodiscard]] Cluster decode_cluster(Json cluster);

// The pool's groups, if it is to be scaled: one of ours, one that `named` lists or, with no list, an autoscaled one.
// Only a dry run may plan for a pool that GKE's own autoscaler scales.
[[nodiscard]] std::vector<gce::ChosenMig> groups_of(const Pool& pool, const std::vector<NodeRange>& named,
                                                    bool dry_run = false);

}  // namespace stepdown::gke
