#include "controller/providers/gke/cluster.hpp"

#include <algorithm>

#include "io/codec/fields.hpp"

namespace stepdown::gke {
namespace {

std::vector<std::string> decode_strings(Json list) {
  std::vector<std::string> strings;
  for (const Json item : list.items()) strings.push_back(item.text());
  return strings;
}

ResourceLimits decode_limits(Json list) {
  ResourceLimits limits;
  for (const Json limit : list.items()) {
    const Symbol resource = limit["resourceType"].string();
    const std::int64_t unit = resource == kMemory ? kGiB : 1;
    if (limit["minimum"]) limits.min[resource] = decode_quantity(limit["minimum"]) * unit;
    if (limit["maximum"]) limits.max[resource] = decode_quantity(limit["maximum"]) * unit;
  }
  return limits;
}

PoolDefaults decode_defaults(Json cluster) {
  const Json stated = cluster["autoscaling"]["autoprovisioningNodePoolDefaults"];
  const std::vector<Json> pools = cluster["nodePools"].items();
  const Json first_pool = pools.empty() ? Json{} : pools.front()["config"];
  // Left to itself GKE would use Compute Engine's default account, which may have far more rights than the other nodes.
  const bool names_account = stated["serviceAccount"] && stated["serviceAccount"].string() != "default";
  const Json identity = names_account || pools.empty() ? stated : first_pool;
  // An organization's policy may refuse a machine without these, so the other pools are the better guide.
  const auto required = [&](std::string_view field) { return stated[field] ? stated[field] : first_pool[field]; };
  const auto as_json = [](Json object) { return object ? object.dump() : ""; };

  PoolDefaults defaults{.service_account = identity["serviceAccount"].text(),
                        .oauth_scopes = decode_strings(identity["oauthScopes"]),
                        .disk_type = stated["diskType"].text(),
                        .disk_key = required("bootDiskKmsKey").text(),
                        .shielded_instance_config = as_json(required("shieldedInstanceConfig")),
                        .upgrade_settings = as_json(stated["upgradeSettings"])};
  if (const Json management = stated["management"]) {
    defaults.auto_repair = management["autoRepair"].boolean();
    defaults.auto_upgrade = management["autoUpgrade"].boolean();
  }
  if (const Json size = stated["diskSizeGb"]) defaults.node.disk_bytes = size.int32() * kGiB;
  if (const Json limit = cluster["defaultMaxPodsConstraint"]["maxPodsPerNode"]) {
    defaults.node.max_pods = parse_count(limit.text(), "maxPodsPerNode");
  }
  defaults.node.metadata_server = !cluster["workloadIdentityConfig"]["workloadPool"].string().empty();
  return defaults;
}

std::vector<gce::MigName> decode_migs(Json urls) {
  std::vector<gce::MigName> migs;
  for (const Json url : urls.items()) migs.push_back(gce::MigName::parse(url.string()));
  std::ranges::sort(migs);
  return migs;
}

ResourceList decode_huge_pages(Json counts) {
  ResourceList amounts;
  if (const int pages = counts["hugepageSize2m"].int32(); pages > 0) {
    amounts["hugepages-2Mi"] = Quantity::units(2 * kMiB * pages);
  }
  if (const int pages = counts["hugepageSize1g"].int32(); pages > 0) {
    amounts["hugepages-1Gi"] = Quantity::units(kGiB * pages);
  }
  return amounts;
}

// As GKE's own autoscaler behaves in an upgrade.
void restrict_for_upgrade(gce::ChosenMig& group, const Pool& pool, bool blue) {
  if (!pool.blue_green) {
    // A surge node is empty at first, and is there to take the pods of the node that GKE drains next.
    if (pool.updating) group.cannot_remove = "GKE is updating its pool, and may need its empty nodes";
    return;
  }
  const std::string& phase = pool.blue_green->phase;
  const bool outgoing = blue != (phase == "ROLLBACK_STARTED");
  if (outgoing) group.cannot_grow = "a blue-green upgrade is replacing it";
  if (blue || (phase != "NODE_POOL_SOAKING" && phase != "DELETING_BLUE_POOL")) {
    group.cannot_remove = "its pool is in a blue-green upgrade";
  }
}

std::optional<PoolBounds> bounds_of(const Pool& pool, const std::vector<NodeRange>& named) {
  const auto found = std::ranges::find(named, pool.name, &NodeRange::name);
  if (found != named.end()) return PoolBounds{found->min, found->max};
  if (pool.ours) return PoolBounds{0, kMaxPool};
  return named.empty() ? pool.autoscaling : std::nullopt;
}

}  // namespace

const Pool* Cluster::find(std::string_view pool) const {
  const auto found = std::ranges::find(pools, pool, &Pool::name);
  return found != pools.end() ? &*found : nullptr;
}

Pool decode_pool(Json pool) {
  const std::string_view status = pool["status"].string();
  Pool decoded{.name = pool["name"].text(),
               .migs = decode_migs(pool["instanceGroupUrls"]),
               .ours = pool["config"]["labels"][kAutoprovisionedLabel.str()].string() == "true",
               .settled = status != "PROVISIONING" && status != "STOPPING",
               .updating = status == "RECONCILING",
               .huge_pages = decode_huge_pages(pool["config"]["linuxNodeConfig"]["hugepages"])};
  if (const Json upgrade = pool["updateInfo"]["blueGreenInfo"]) {
    decoded.blue_green = BlueGreenUpgrade{decode_migs(upgrade["blueInstanceGroupUrls"]), upgrade["phase"].text()};
  }
  if (const Json scaling = pool["autoscaling"]; scaling["enabled"].boolean()) {
    decoded.autoscaling =
        scaling["totalMaxNodeCount"].int32() > 0
            ? PoolBounds{scaling["totalMinNodeCount"].int32(), scaling["totalMaxNodeCount"].int32(), true}
            : PoolBounds{scaling["minNodeCount"].int32(), scaling["maxNodeCount"].int32()};
  }
  return decoded;
}

Cluster decode_cluster(Json cluster) {
  if (!cluster["name"]) throw Error("the reply is not a GKE cluster");
  const Json zones = cluster["autoscaling"]["autoprovisioningLocations"];
  Cluster decoded{.name = cluster["name"].text(),
                  .zones = decode_strings(zones.items().empty() ? cluster["locations"] : zones),
                  .limits = decode_limits(cluster["autoscaling"]["resourceLimits"]),
                  .defaults = decode_defaults(cluster)};
  for (const Json pool : cluster["nodePools"].items()) decoded.pools.push_back(decode_pool(pool));
  return decoded;
}

std::vector<gce::ChosenMig> groups_of(const Pool& pool, const std::vector<NodeRange>& named, bool dry_run) {
  const std::optional<PoolBounds> bounds = bounds_of(pool, named);
  if (!bounds || !pool.settled) return {};
  const auto is_blue = [&](const gce::MigName& mig) {
    return pool.blue_green && std::ranges::count(pool.blue_green->blue, mig) > 0;
  };

  std::vector<gce::ChosenMig> groups;
  for (const bool blue : {true, false}) {
    std::vector<gce::MigName> migs = pool.migs;
    std::erase_if(migs, [&](const gce::MigName& mig) { return is_blue(mig) != blue; });
    const int zones = static_cast<int>(migs.size());
    for (int index = 0; index < zones; ++index) {
      const auto part_of = [&](int bound) {
        return bounds->total ? bound / zones + (index < bound % zones ? 1 : 0) : bound;
      };
      gce::ChosenMig group{migs[index], part_of(bounds->min), part_of(bounds->max)};
      group.huge_pages = pool.huge_pages;
      if (pool.ours && zones == 1 && groups.empty()) {
        group.id = pool.name;  // by which it was proposed
        group.autoprovisioned = true;
      }
      restrict_for_upgrade(group, pool, blue);
      if (pool.autoscaling && !dry_run)
        group.cannot_grow = group.cannot_remove = "GKE's own autoscaler scales its pool";
      groups.push_back(std::move(group));
    }
  }
  return groups;
}

}  // namespace stepdown::gke
