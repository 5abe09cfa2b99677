#include "core/machine/google_catalog.hpp"

#include "core/machine/google.hpp"
#include "tests/unit/support/print.hpp"

namespace stepdown {
namespace {

std::vector<NodePtr> pools_for(const PoolRequirements& wanted) {
  const MachineType small{"e2-standard-4", 4, 16 * kGiB};
  const ZoneOffer first{"us-central1-a",
                        {small,
                         {"g2-standard-4", 4, 16 * kGiB, "amd64", {"nvidia-l4", 1}},
                         {"a2-highgpu-2g", 24, 170 * kGiB, "amd64", {"nvidia-tesla-a100", 2}},
                         {"n1-standard-16", 16, 60 * kGiB}},
                        {"nvidia-tesla-v100"}};
  return GkeCatalog{{first, {"us-central1-b", {small}}}, {}}.template_nodes(wanted);
}

std::string summary(const PoolRequirements& wanted) {
  std::vector<std::string> pools;
  for (const NodePtr& node : pools_for(wanted)) {
    pools.push_back(fmt::format("{}/{}/{}", node->labels.get(kInstanceTypeLabel),
                                node->labels.get(kZoneLabel).str().back(), node->capacity.get(kNvidiaGpu).decimal()));
  }
  return fmt::to_string(fmt::join(pools, " "));
}

TEST_CASE("pods that want no GPU are offered none") {
  CHECK(summary({}) == "e2-standard-4/a/0 n1-standard-16/a/0 e2-standard-4/b/0");
}

TEST_CASE("labels that GKE sets narrow the choice, and others are added") {
  CHECK(summary({{{kZoneLabel, "us-central1-b"}}}) == "e2-standard-4/b/0");
  CHECK(summary({{{"cloud.google.com/machine-family", "n1"}}}) == "n1-standard-16/a/0");
  CHECK(summary({{{kArchLabel, "arm64"}}}).empty());
  CHECK(summary({{{"cloud.google.com/gke-nodepool", "ci"}}}).empty());
  CHECK(summary({{{"node-role.kubernetes.io/ci", ""}}}).empty());
  CHECK(pools_for({{{"team", "ci"}, {kGkeSpotLabel, "true"}}}).at(0)->labels.get("team") == "ci");
}

TEST_CASE("a Spot pool is tainted, and no other label of GKE's makes a taint") {
  CHECK(pools_for({{{kGkeSpotLabel, "true"}}}).at(0)->taints == std::vector<Taint>{{kGkeSpotLabel, "true"}});
  CHECK(pools_for({{{kZoneLabel, "us-central1-b"}}, {{kZoneLabel, "us-central1-b"}}}).at(0)->taints.empty());
}

TEST_CASE("GPUs are of one type, and rounded up to what can be attached") {
  CHECK(summary({.gpus = 1}) == "g2-standard-4/a/1");
  CHECK(summary({.gpus = 2}) == "a2-highgpu-2g/a/2");
  CHECK(summary({.gpus = 3}) == "n1-standard-16/a/4");
  CHECK(summary({.gpus = 9}).empty());
  CHECK(summary({{{kGkeGpuLabel, "nvidia-tesla-v100"}}}) == "n1-standard-16/a/2");  // one drives only 12 cores
  CHECK(summary({{{kGkeGpuLabel, "nvidia-tesla-t4"}}}).empty());                    // not in this zone
  CHECK(pools_for({.taints = {kGkeGpuTaint}, .gpus = 1}).at(0)->taints == std::vector{kGkeGpuTaint});
}

TEST_CASE("a pool's name depends on what it is, not on how it was asked for") {
  const Symbol name = pools_for({}).at(0)->name;
  CHECK(name.str().starts_with("nap-e2-standard-4-"));
  CHECK(pools_for({{{kArchLabel, "amd64"}}}).at(0)->name == name);
  CHECK(pools_for({{{"team", "ci"}}}).at(0)->name != name);
  CHECK(pools_for({}).at(2)->name != name);
}

}  // namespace
}  // namespace stepdown
