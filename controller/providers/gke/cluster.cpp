#include "controller/providers/gke/cluster.hpp"

#include <algorithm>

#include "core/machine/catalog.hpp"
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
  // Left to itself GKE would use Compute Engine's default account, which may have far more rights than the other nodes.
  const std::vector<Json> pools = cluster["nodePools"].items();
  const bool names_account = stated["serviceAccount"] && stated["serviceAccount"].string() != "default";
  const Json identity = names_account || pools.empty() ? stated : pools.front()["config"];
  return {identity["serviceAccount"].text(), decode_strings(identity["oauthScopes"]),
          stated["diskSizeGb"].int32(PoolDefaults{}.disk_gib)};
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
               .ours = pool["config"]["labels"][kAutoprovisionedLabel.str()].string() == "true",
               .settled = status != "PROVISIONING" && status != "STOPPING"};
  for (const Json url : pool["instanceGroupUrls"].items()) decoded.migs.push_back(gce::MigName::parse(url.string()));
  std::ranges::sort(decoded.migs);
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
  Cluster decoded{.zones = decode_strings(cluster["locations"]),
                  .limits = decode_limits(cluster["autoscaling"]["resourceLimits"]),
                  .defaults = decode_defaults(cluster)};
  for (const Json pool : cluster["nodePools"].items()) decoded.pools.push_back(decode_pool(pool));
  return decoded;
}

std::vector<gce::ChosenMig> groups_of(const Pool& pool, const std::vector<NodeRange>& named) {
  const std::optional<PoolBounds> bounds = bounds_of(pool, named);
  if (!bounds || !pool.settled) return {};
  const int zones = static_cast<int>(pool.migs.size());
  // Under the name by which it was proposed.
  if (pool.ours && zones == 1) return {{pool.migs.front(), bounds->min, bounds->max, pool.name, true}};

  std::vector<gce::ChosenMig> groups;
  for (int index = 0; index < zones; ++index) {
    const auto part_of = [&](int bound) {
      return bounds->total ? bound / zones + (index < bound % zones ? 1 : 0) : bound;
    };
    groups.push_back({pool.migs[index], part_of(bounds->min), part_of(bounds->max)});
  }
  return groups;
}

}  // namespace stepdown::gke
