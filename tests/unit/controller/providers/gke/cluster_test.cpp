#include "controller/providers/gke/cluster.hpp"

#include "controller/providers/gke/pool_request.hpp"
#include "core/machine/google_catalog.hpp"
#include "tests/unit/support/print.hpp"

namespace stepdown::gke {
namespace {

const ZoneOffer kOffer{"us-central1-a",
                       {{"g2-standard-4", 4, 16 * kGiB, "amd64", {"nvidia-l4", 1}}, {"e2-standard-4", 4, 16 * kGiB}}};

// For the groups "blue" and "green" in turn: "+" if it may grow, and "-" if it may shrink.
std::string freedom(std::string_view fields, bool dry_run = false) {
  const JsonReply pool{fmt::format(R"({{"name": "ci", {}, "instanceGroupUrls": [
      "https://g/projects/p/zones/a/instanceGroupManagers/blue", "https://g/projects/p/zones/a/instanceGroupManagers/green"]}})",
                                   fields)};
  std::string text;
  for (const gce::ChosenMig& group : groups_of(decode_pool(pool.root()), {{0, 5, "ci"}}, dry_run)) {
    text += fmt::format("[{}{}]", group.cannot_grow ? "" : "+", group.cannot_remove ? "" : "-");
  }
  return text;
}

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

TEST_CASE("an upgrade, and GKE's own autoscaler, restrict a pool's groups") {
  const auto in_phase = [](std::string_view phase) {
    return freedom(fmt::format(R"("status": "RECONCILING", "updateInfo": {{"blueGreenInfo": {{"phase": "{}",
        "blueInstanceGroupUrls": ["https://g/projects/p/zones/a/instanceGroupManagers/blue"]}}}})",
                               phase));
  };
  CHECK(freedom(R"("status": "RUNNING")") == "[+-][+-]");
  CHECK(freedom(R"("status": "RECONCILING")") == "[+][+]");
  CHECK(in_phase("DRAINING_BLUE_POOL") == "[][+]");
  CHECK(in_phase("NODE_POOL_SOAKING") == "[][+-]");
  CHECK(in_phase("ROLLBACK_STARTED") == "[+][]");
  CHECK(freedom(R"("autoscaling": {"enabled": true})") == "[][]");
  CHECK(freedom(R"("autoscaling": {"enabled": true})", true) == "[+-][+-]");
}

TEST_CASE("huge pages are counted in bytes") {
  const JsonReply pool{
      R"({"config": {"linuxNodeConfig": {"hugepages": {"hugepageSize2m": 512, "hugepageSize1g": 2}}}})"};
  CHECK(decode_pool(pool.root()).huge_pages == ResourceList{{"hugepages-2Mi", "1Gi"_q}, {"hugepages-1Gi", "2Gi"_q}});
}

TEST_CASE("a new pool is made, and predicted, with its cluster's defaults") {
  const Cluster cluster = decode_cluster(JsonReply{R"({"name": "c", "locations": ["a", "b"],
      "nodePools": [{"config": {"shieldedInstanceConfig": {"enableSecureBoot": true}}}],
      "defaultMaxPodsConstraint": {"maxPodsPerNode": "32"}, "workloadIdentityConfig": {"workloadPool": "p.svc.id.goog"},
      "autoscaling": {"autoprovisioningLocations": ["b"], "autoprovisioningNodePoolDefaults": {"bootDiskKmsKey": "k",
        "diskType": "pd-standard", "upgradeSettings": {"maxSurge": 2}, "management": {"autoRepair": true}}}})"}
                                             .root());
  CHECK(cluster.zones == std::vector<std::string>{"b"});
  const GkeCatalog catalog{{kOffer}, cluster.defaults.node};
  const NodePtr node = catalog.template_nodes({{{kGkeMetadataServerLabel, "true"}}}).at(0);
  CHECK(node->allocatable.pods == "32"_q);

  const JsonReply request{pool_request(*node, cluster.defaults)};
  const Json pool = request["nodePool"];
  CHECK(pool["config"]["bootDiskKmsKey"].string() == "k");
  CHECK(pool["config"]["diskType"].string() == "pd-standard");
  CHECK(pool["config"]["shieldedInstanceConfig"]["enableSecureBoot"].boolean());
  CHECK(pool["config"]["workloadMetadataConfig"]["mode"].string() == "GKE_METADATA");
  CHECK(pool["upgradeSettings"]["maxSurge"].int32() == 2);
  CHECK(pool["management"].dump() == R"({"autoRepair":true,"autoUpgrade":false})");
  CHECK(pool["maxPodsConstraint"]["maxPodsPerNode"].string() == "32");

  const JsonReply with_gpu{pool_request(*catalog.template_nodes({.gpus = 1}).at(0), cluster.defaults)};
  CHECK_FALSE(with_gpu["nodePool"]["config"]["diskType"]);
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
  const GkeCatalog catalog{{kOffer}, {}};
  const PoolRequirements wanted{{{"team", "ci"}, {kGkeSpotLabel, "true"}}, {Taint::parse("team=ci:NoExecute")}, 1};
  const JsonReply request{pool_request(*catalog.template_nodes(wanted).at(0), {})};
  const Json config = request["nodePool"]["config"];
  CHECK(config["labels"].dump() == R"({"stepdown.dev/autoprovisioned":"true","team":"ci"})");
  CHECK(config["taints"].dump() == R"([{"effect":"NO_SCHEDULE","key":"cloud.google.com/gke-spot","value":"true"},)"
                                   R"({"effect":"NO_EXECUTE","key":"team","value":"ci"}])");
  CHECK(config["accelerators"].items().at(0)["acceleratorCount"].string() == "1");
  CHECK(config["spot"].boolean());
  CHECK(decode_pool(request["nodePool"]).ours);
}

}  // namespace
}  // namespace stepdown::gke
