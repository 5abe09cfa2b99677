#include "controller/disruptions.hpp"

#include <nlohmann/json.hpp>

#include "io/codec/decode.hpp"
#include "tests/unit/support/print.hpp"

namespace stepdown {
namespace {

struct DisruptedCluster {
  // Shows `disruptions` the build with this status.
  void report(const char* status) {
    nlohmann::json pod = nlohmann::json::parse(R"({"metadata": {"name": "build", "namespace": "ci", "uid": "1"},
      "spec": {"nodeName": "a", "restartPolicy": "Never", "containers": [{"name": "main"}]}})");
    pod["status"] = nlohmann::json::parse(status);
    const Json json = parser.parse(pod.dump());
    const PodPtr decoded = std::make_shared<const Pod>(decode_pod(json));
    objects.pods.clear();
    if (!decoded->finished()) objects.pods.push_back(decoded);
    decoded->finished() ? disruptions.see_failed(json, decoded) : disruptions.see(json, decoded);
  }

  void register_node(bool ready) {
    Node node{.name = "a"};
    node.ready = ready;
    objects.nodes = {std::make_shared<const Node>(node)};
  }

  std::string causes_after(Duration time) {
    std::string causes;
    for (const DisruptedBuild& build : disruptions.take(objects, now += time)) causes += name_of(build.cause);
    return causes;
  }

  JsonParser parser;
  Disruptions disruptions;
  Objects objects;
  Time now;
};

constexpr const char* kShutDown = R"({"phase": "Failed", "reason": "Terminated",
  "conditions": [{"type": "DisruptionTarget", "status": "True", "reason": "TerminationByKubelet"}]})";

}  // namespace

TEST_CASE_FIXTURE(DisruptedCluster, "a build that its kubelet ends or refuses is counted") {
  std::string expected;
  SUBCASE("a shutdown") {
    report(kShutDown);
    expected = "evicted";
  }
  SUBCASE("a full node") {
    report(R"({"phase": "Failed", "reason": "OutOfcpu"})");
    expected = "refused";
  }
  SUBCASE("not its own error") { report(R"({"phase": "Failed"})"); }
  SUBCASE("not its own storage limit") {
    report(R"({"phase": "Failed", "reason": "Evicted", "message": "Usage of EmptyDir volume exceeds the limit"})");
  }
  CHECK(causes_after(1s) == expected);
}

TEST_CASE_FIXTURE(DisruptedCluster, "a build that both watches tell of is counted once") {
  report(R"({"phase": "Running",
    "conditions": [{"type": "DisruptionTarget", "status": "True", "reason": "TerminationByKubelet"}]})");
  CHECK(causes_after(1s) == "evicted");
  objects.pods.clear();
  CHECK(causes_after(10s).empty());
  report(kShutDown);
  CHECK(causes_after(10s).empty());
}

TEST_CASE_FIXTURE(DisruptedCluster, "the builds of a deleted Node are lost unless its kubelet registers again") {
  report(R"({"phase": "Running"})");
  register_node(true);
  CHECK(causes_after(1s).empty());
  objects.nodes.clear();
  CHECK(causes_after(1s).empty());

  SUBCASE("it does not") { CHECK(causes_after(Disruptions::kTimeToRegisterAgain) == "node_lost"); }
  SUBCASE("it does, and one that was unready is not waited for") {
    register_node(false);
    CHECK(causes_after(Disruptions::kTimeToRegisterAgain).empty());
    objects.nodes.clear();
    CHECK(causes_after(1s) == "node_lost");
  }
}

}  // namespace stepdown
