#include "controller/providers/gce/resources.hpp"

#include "controller/providers/cloud/json_reply.hpp"
#include "controller/providers/gce/discovery.hpp"
#include "controller/providers/gce/instance_template.hpp"
#include "controller/providers/gce/service_account.hpp"
#include "tests/unit/support/print.hpp"

namespace stepdown::gce {
namespace {

Instance instance(std::string_view action, std::string_view status, std::string_view code) {
  return decode_instance(JsonReply{
      fmt::format(
          R"({{"instance": "https://www.googleapis.com/compute/v1/projects/p/zones/z/instances/ci-1", "currentAction": "{}",
           "instanceStatus": "{}", "lastAttempt": {{"errors": {{"errors": [{{"code": "{}", "message": "m"}}]}}}}}})",
          action, status, code)}
                             .root());
}

GroupTemplate from_kube_env(std::string_view kube_env) {
  const JsonReply properties{fmt::format(
      R"({{"metadata": {{"items": [{{"key": "kube-env", "value": "{}"}}]}},
           "disks": [{{"initializeParams": {{"diskSizeGb": "500"}}}}, {{"boot": true, "initializeParams": {{"diskSizeGb": "100"}}}}],
           "guestAccelerators": [{{"acceleratorType": "nvidia-tesla-t4", "acceleratorCount": 2}}]}})",
      kube_env)};
  return decode_instance_template(properties.root(), {{"p", "us-central1-a"}, "ci"}, {"n1-standard-4", 4, 16 * kGiB});
}

TEST_CASE("a group has one id, whichever URL names it") {
  const std::string id = "https://www.googleapis.com/compute/v1/projects/p/zones/z/instanceGroups/ci";
  CHECK(MigName::parse(id).id() == id);
  CHECK(MigName::parse("https://example.com/compute/v1/projects/p/zones/z/instanceGroupManagers/ci").id() == id);
  CHECK_THROWS_WITH((void)MigName::parse("https://example.com/projects/p/regions/r/instanceGroups/ci"),
                    doctest::Contains("zonal"));
}

TEST_CASE("a group without a size is an error, not an empty group") {
  CHECK_THROWS_AS((void)decode_mig({}, JsonReply{R"({"name": "ci"})"}.root()), Error);
}

TEST_CASE("a canary's template is not the group's") {
  const JsonReply manager{R"({"targetSize": 0, "instanceTemplate": "https://g/projects/p/old", "versions": [
      {"instanceTemplate": "https://g/projects/p/main"},
      {"instanceTemplate": "https://g/projects/p/canary", "targetSize": {"fixed": 1}}]})"};
  CHECK(decode_mig({}, manager.root()).template_path == "projects/p/main");
}

TEST_CASE("only an instance that is being created has failed to launch") {
  CHECK(instance("CREATING", "", "ZONE_RESOURCE_POOL_EXHAUSTED_WITH_DETAILS").launch_failure->code ==
        "RESOURCE_POOL_EXHAUSTED");
  CHECK(instance("CREATING", "STOPPING", "QUOTA_EXCEEDED").launch_failure->code == "QUOTA_EXCEEDED");
  CHECK(instance("CREATING", "STAGING", "NEW_CODE").launch_failure->code == "OTHER");
  CHECK_FALSE(instance("CREATING", "RUNNING", "QUOTA_EXCEEDED").launch_failure);
  CHECK(instance("NONE", "RUNNING", "QUOTA_EXCEEDED") == Instance{"ci-1", "gce://p/z/ci-1", "ci-1"});
  CHECK(instance("CREATING", "STAGING", "").registration == Registration::NotYet);
  CHECK(instance("RECREATING", "STAGING", "").registration == Registration::Unknown);
  CHECK(instance("ABANDONING", "", "").state == InstanceState::Deleting);
}

TEST_CASE("kube-env gives labels, taints, reserves and options") {
  const GroupTemplate described = from_kube_env(
      R"(NODE_LABELS: old=1\nAUTOSCALER_ENV_VARS: kube_reserved=cpu=80m,memory=2623Mi,ephemeral-storage=41Gi;)"
      R"(node_labels=team=ci,kubernetes.io/os=plan9;node_taints=ci=true:NoSchedule;extended_resources=fuse=3;)"
      R"(evictionHard=memory.available=200Mi,nodefs.available=0%;autoscaling_options=scaledownunneededtime=1m\n)");
  const NodePtr& node = described.template_node;
  CHECK(described.describes_taints);
  CHECK(node->labels.get("team") == "ci");
  CHECK(node->labels.get("kubernetes.io/os") == "linux");
  CHECK_FALSE(node->labels.contains("old"));
  CHECK(node->taints == std::vector{Taint::parse("ci=true:NoSchedule")});
  CHECK(node->capacity.ephemeral_storage == "101136648372"_q);
  CHECK(node->capacity - node->allocatable == Resources{"80m"_q, "2823Mi"_q, "41Gi"_q});
  CHECK(node->allocatable.others == ResourceList{{"fuse", "3"_q}, {kNvidiaGpu, "2"_q}});
  CHECK(described.options.unneeded_time == 1min);
}

TEST_CASE("GKE's labels say how many GPUs a card makes, and what a device plugin will add") {
  const auto node_with = [](std::string_view labels) {
    return from_kube_env(fmt::format("AUTOSCALER_ENV_VARS: node_labels={}", labels)).template_node;
  };
  const auto gpus = [&](std::string_view labels) { return node_with(labels)->allocatable.get(kNvidiaGpu).to_units(); };
  CHECK(gpus("cloud.google.com/gke-max-shared-clients-per-gpu=8") == 16);
  CHECK(gpus("cloud.google.com/gke-gpu-partition-size=1g.5gb") == 14);
  CHECK(gpus("cloud.google.com/gke-gpu-partition-size=1g.20gb,cloud.google.com/gke-max-shared-clients-per-gpu=3") ==
        24);
  CHECK(gpus("cloud.google.com/gke-gpu-dra-driver=true") == 0);
  CHECK(node_with("clusterautoscaler-nodetemplate-resources.a.dev/kvm=4")->allocatable.get("a.dev/kvm") == "4"_q);
  CHECK(node_with("cloud.google.com/gke-nodepool=ci")->labels.get("disk-type.gke.io/pd-ssd") == "true");
  CHECK_FALSE(node_with("cloud.google.com/gke-nodepool=ci")->labels.contains("disk-type.gke.io/hyperdisk-balanced"));
}

TEST_CASE("one thread a core halves the cores, and huge pages come out of memory") {
  const JsonReply properties{R"({"advancedMachineFeatures": {"threadsPerCore": 1},
                                 "metadata": {"items": [{"key": "cluster-name", "value": "prod"}]}})"};
  const auto described = [&](const char* type) {
    return decode_instance_template(properties.root(), {{"p", "us-central1-a"}, "ci"}, {type, 8, 32 * kGiB},
                                    {{"hugepages-2Mi", "1Gi"_q}});
  };
  const NodePtr node = described("n2-standard-8").template_node;
  CHECK(node->capacity.cpu == "4"_q);
  CHECK(node->allocatable.get("hugepages-2Mi") == "1Gi"_q);
  CHECK(node->capacity.memory - node->allocatable.memory == "1Gi"_q);
  CHECK(described("t2d-standard-8").template_node->capacity.cpu == "8"_q);
  CHECK(described("n2-standard-8").cluster == "prod");
  CHECK_FALSE(described("n2-standard-8").describes_taints);
}

TEST_CASE("older templates say the same in other variables, or nothing") {
  const NodePtr old =
      from_kube_env(R"(NODE_LABELS: old=1\nKUBELET_TEST_ARGS: --v=2 --kube-reserved=cpu=1,memory=1Gi)").template_node;
  CHECK(old->labels.get("old") == "1");
  CHECK(old->allocatable.cpu == "3"_q);
  const NodePtr bare = from_kube_env("").template_node;
  CHECK(bare->allocatable == bare->capacity);
  CHECK_THROWS_WITH(from_kube_env("AUTOSCALER_ENV_VARS: kube_reserved=cpu=lots"), doctest::Contains("\"lots\" of cpu"));
}

TEST_CASE("discovery matches names that go on after the prefix") {
  const DiscoveryRule rule{"mig:namePrefix=(ci|gpu)-,min=1,max=5"};
  CHECK(rule.matches("gpu-a"));
  CHECK_FALSE(rule.matches("ci-"));
  CHECK_FALSE(rule.matches("my-ci-a"));
  for (const char* bad :
       {"asg:tag=x", "mig:namePrefix=a", "mig:max=1", "mig:namePrefix=(,max=1", "mig:namePrefix=a,max=1,x=1"}) {
    CHECK_THROWS_WITH(DiscoveryRule{bad}, doctest::Contains(bad));
  }
}

TEST_CASE("a key file that cannot be used says why, and quotes no key") {
  CHECK_THROWS_WITH((void)ServiceAccount::parse(R"({"type": "external_account"})"),
                    doctest::Contains("external_account"));
  CHECK_THROWS_WITH(
      (void)ServiceAccount::parse(R"({"type": "service_account", "client_email": "a", "private_key": "k"})"),
      "private_key is not an RSA key in PEM");
  CHECK_THROWS_WITH((void)ServiceAccount::parse(R"("hunter2")"), "not a JSON object");
}

}  // namespace
TEST_CASE("an instance drifts by its template, or by an older all-instances configuration") {
  const Mig group = decode_mig({}, JsonReply{R"({"targetSize": 1, "instanceTemplate": "t/new",
      "status": {"allInstancesConfig": {"currentRevision": "2026-02-01T00:00:00Z"}}})"}
                                       .root());
  const auto drift = [&](std::string_view made_from, std::string_view revision) {
    const JsonReply reply{fmt::format(R"({{"instance": "/projects/p/zones/z/instances/i",
        "version": {{"instanceTemplate": "t/{}"}}, "allInstancesConfig": {{"revision": "{}"}}}})",
                                      made_from, revision)};
    return decode_instance(reply.root(), &group).drift.value_or("");
  };
  CHECK(drift("old", "") == "it was made from the template old, not new");
  CHECK(drift("new", "2026-01-01T00:00:00Z").starts_with("it has the all-instances configuration of 2026-01-01"));
  for (const char* revision : {"", "2026-02-01T00:00:00Z", "2026-03-01T00:00:00Z"})
    CHECK(drift("new", revision).empty());
}

}  // namespace stepdown::gce
