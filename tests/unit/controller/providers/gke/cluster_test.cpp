#include "controller/providers/gke/cluster.hpp"

#include "controller/providers/gke/pool_request.hpp"
#include "core/machine/catalog.hpp"
#include "tests/unit/support/print.hpp"

namespace stepdown::gke {
namespace {

std::string bounds(std::string_view fields, const std::vector<NodeRange>& named = {}) {
  const JsonReply pool{fmt::format(R"({{"name": "ci", {}, "instanceGroupUrls": [
      "https://g/projects/p/zones/b/instanceGroupManagers/ci-b", "https://g/projects/p/zones/a/instanceGroupManagers/ci-a"]}})",
                                   fields)};
  std::string text;
  for (const gce::ChosenMig& group : groups_of(decode_pool(pool.root()), named)) {
    text += fmt::format("{}:{}-{} ", group.name.zone.name, group.min, group.max);
  }
  return text;
}

TEST_CASE("a pool is a group in each of its zones") {
  const std::string_view per_zone = R"("autoscaling": {"enabled": true, "maxNodeCount": 4})";
  CHECK(bounds(per_zone) == "a:0-4 b:0-4 ");
  CHECK(bounds(R"("autoscaling": {"enabled": true, "totalMinNodeCount": 1, "totalMaxNodeCount": 5})") ==
        "a:1-3 b:0-2 ");
  CHECK(bounds(R"("autoscaling": {})").empty());
  CHECK(bounds(R"("autoscaling": {})", {{1, 2, "ci"}}) == "a:1-2 b:1-2 ");
  CHECK(bounds(per_zone, {{1, 2, "other"}}).empty());
  CHECK(bounds(R"("status": "STOPPING")", {{1, 2, "ci"}}).empty());
}

TEST_CASE("a pool that GKE provisioned is not ours to delete") {
  CHECK_FALSE(decode_pool(JsonReply{R"({"name": "nap-x", "autoscaling": {"autoprovisioned": true}})"}.root()).ours);
}

TEST_CASE("limits are in cores, GiB and GPUs, and new pools run as the first pool does") {
  const Cluster cluster = decode_cluster(JsonReply{R"({"name": "c",
      "nodePools": [{"config": {"serviceAccount": "nodes@p", "oauthScopes": ["s"]}}],
      "autoscaling": {"autoprovisioningNodePoolDefaults": {"serviceAccount": "default"}, "resourceLimits": [
        {"resourceType": "memory", "minimum": "2", "maximum": "64"}, {"resourceType": "nvidia-l4", "maximum": "4"}]}})"}
                                             .root());
  CHECK(cluster.limits.min == ResourceList{{kMemory, "2Gi"_q}});
  CHECK(cluster.limits.max == ResourceList{{kMemory, "64Gi"_q}, {"nvidia-l4", "4"_q}});
  CHECK(cluster.defaults.service_account == "nodes@p");
}

TEST_CASE("a request for a pool leaves out what GKE adds") {
  const PoolCatalog catalog{{{"us-central1-a", {{"g2-standard-4", 4, 16 * kGiB, "amd64", {"nvidia-l4", 1}}}}}};
  const PoolRequirements wanted{{{"team", "ci"}, {kGkeSpotLabel, "true"}}, {Taint::parse("team=ci:NoExecute")}, 1};
  const JsonReply request{pool_request(*pool_template_nodes(catalog, wanted).at(0), {})};
  const Json config = request["nodePool"]["config"];
  CHECK(config["labels"].dump() == R"({"stepdown.dev/autoprovisioned":"true","team":"ci"})");
  CHECK(config["taints"].dump() == R"([{"effect":"NO_EXECUTE","key":"team","value":"ci"}])");
  CHECK(config["accelerators"].items().at(0)["acceleratorCount"].string() == "1");
  CHECK(config["spot"].boolean());
  CHECK(decode_pool(request["nodePool"]).ours);
}

}  // namespace
}  // namespace stepdown::gke
