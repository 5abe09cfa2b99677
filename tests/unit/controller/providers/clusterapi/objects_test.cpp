#include "controller/providers/clusterapi/objects.hpp"

#include <doctest/doctest.h>

#include "controller/providers/clusterapi/discovery.hpp"
#include "controller/providers/clusterapi/fleet.hpp"
#include "io/codec/yaml.hpp"

namespace stepdown::capi {
namespace {

constexpr std::string_view kGroup = "cluster.x-k8s.io";

Scalable deployment(std::string_view annotations, std::string_view machine = "{}") {
  JsonParser parser;
  const std::string yaml = fmt::format(
      "{{metadata: {{name: ci, namespace: a, labels: {{tier: ci}}, annotations: {{{}}}}},"
      " spec: {{clusterName: prod, replicas: 2, template: {}}}}}",
      annotations, machine);
  return decode_scalable(parser.parse(yaml_to_json(yaml)), Kind::MachineDeployment, kGroup);
}

}  // namespace

TEST_CASE("bounds and options come from annotations") {
  const Scalable group = deployment(
      "cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size: '5',"
      "cluster.x-k8s.io/autoscaling-options-scaledownunneededtime: 2m");
  CHECK(group.ref.str() == "MachineDeployment/a/ci");
  CHECK(std::tuple{group.min, group.replicas, group.max} == std::tuple{0, 2, 5});
  CHECK(group.options.unneeded_time == 2min);
}

TEST_CASE("bad bounds put a group out of reach, and say why") {
  const Scalable group = deployment(
      "cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size: '5',"
      "cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size: one");
  CHECK(group.max == 0);
  CHECK(group.fault.find("min-size is not a whole number") != std::string::npos);
}

TEST_CASE("annotations win over the machine template") {
  const Scalable group = deployment(
      "capacity.cluster-autoscaler.kubernetes.io/cpu: '8', capacity.cluster-autoscaler.kubernetes.io/gpu-count: '1',"
      "capacity.cluster-autoscaler.kubernetes.io/gpu-type: nvidia.com/gpu,"
      "capacity.cluster-autoscaler.kubernetes.io/labels: 'node-role.kubernetes.io/ci=stated',"
      "capacity.cluster-autoscaler.kubernetes.io/taints: 'ci:NoSchedule'",
      "{metadata: {labels: {node-role.kubernetes.io/ci: x, a.node.cluster.x-k8s.io/pool: p, private: y}}}");
  CHECK(template_node_of(group, {}, "") == nullptr);

  JsonParser parser;
  const NodeTraits from_template = decode_machine_template(
      parser.parse(R"({"status": {"capacity": {"cpu": "2", "memory": "1k"}, "nodeInfo": {"architecture": "arm64"}}})"));
  const NodePtr node = template_node_of(group, from_template, "s390x");
  REQUIRE(node);
  CHECK(node->allocatable.list() == ResourceList{{kCpu, Quantity::units(8)},
                                                 {kMemory, Quantity::units(1000)},
                                                 {kPods, Quantity::units(110)},
                                                 {"nvidia.com/gpu", Quantity::units(1)}});
  CHECK(node->labels == Labels{{kHostnameLabel, "ci-template"},
                               {"kubernetes.io/arch", "arm64"},
                               {"kubernetes.io/os", "linux"},
                               {"node-role.kubernetes.io/ci", "stated"},
                               {"a.node.cluster.x-k8s.io/pool", "p"}});
  CHECK(node->taints == std::vector<Taint>{{"ci"}});
}

TEST_CASE("both versions' references and failures are read") {
  CHECK(deployment("", "{spec: {infrastructureRef: {apiVersion: x.io/v1, kind: K, name: n}}}").machine_template ==
        TemplateRef{"x.io", "v1", "K", "a", "n"});
  CHECK(deployment("", "{spec: {infrastructureRef: {apiGroup: x.io, kind: K, name: n}}}").machine_template ==
        TemplateRef{"x.io", "", "K", "a", "n"});
  JsonParser parser;
  for (const char* machine : {R"({"status": {"failureMessage": "no quota"}})",
                              R"({"status": {"deprecated": {"v1beta1": {"failureMessage": "no quota"}}}})"}) {
    CHECK(decode_machine(parser.parse(machine), kGroup).failure == "no quota");
  }
}

TEST_CASE("a pool is trusted with the mark only if its provider is known to read it") {
  const auto effect = [](std::string_view kind, std::string_view annotations = "") {
    JsonParser parser;
    const std::string yaml = fmt::format(
        "{{metadata: {{annotations: {{{}}}}}, spec: {{template: {{spec: {{infrastructureRef: {{kind: {}}}}}}}}}}}",
        annotations, kind);
    return decode_scalable(parser.parse(yaml_to_json(yaml)), Kind::MachinePool, kGroup).mark_effect;
  };
  CHECK(effect("AWSMachinePool") == MarkEffect::None);
  CHECK(effect("AzureManagedMachinePool") == MarkEffect::None);
  CHECK(effect("AzureMachinePool") == MarkEffect::GoesAtOnce);
  CHECK(effect("DockerMachinePool") == MarkEffect::GoesFirst);
  CHECK(effect("OtherPool", "stepdown.dev/honors-delete-machine: 'true'") == MarkEffect::GoesFirst);
}

TEST_CASE("the annotation pauses a group, and spec.paused does not") {
  JsonParser parser;
  CHECK(deployment("cluster.x-k8s.io/paused: ''").paused);
  CHECK_FALSE(decode_scalable(parser.parse(R"({"spec": {"paused": true}})"), Kind::MachineDeployment, kGroup).paused);
  const Cluster cluster = decode_cluster(parser.parse(R"({"spec": {"paused": true, "topology": {"workers":
      {"machineDeployments": [{"name": "fixed", "replicas": 0}, {"name": "free"}]}}}})"),
                                         kGroup);
  CHECK(cluster.paused);
  CHECK(cluster.fixed_replicas.size() == 1);
  CHECK(cluster.fixed_replicas.contains({Kind::MachineDeployment, "fixed"}));
}

TEST_CASE("discovery takes all the terms of any flag") {
  const auto selected = [](const std::vector<std::string>& flags) { return Discovery{flags}.selects(deployment("")); };
  CHECK(selected({}));
  CHECK(selected({"clusterapi:namespace=a,clusterName=prod,tier=ci"}));
  CHECK_FALSE(selected({"clusterapi:namespace=a,tier=web"}));
  CHECK_FALSE(selected({"clusterapi:clusterName=test"}));
  CHECK(selected({"clusterapi:namespace=b", "clusterapi:tier=ci"}));
  CHECK_THROWS_WITH(selected({"mig:namePrefix=ci"}), doctest::Contains("--node-group-auto-discovery=mig:"));

  using Flags = std::vector<std::string>;
  CHECK(Discovery{Flags{"clusterapi:namespace=a", "clusterapi:namespace=b"}}.namespaces().size() == 2);
  CHECK(Discovery{Flags{"clusterapi:namespace=a", "clusterapi:tier=ci"}}.namespaces() == std::set<std::string>{""});
}

TEST_CASE("a Machine's taints reach its node, whatever their propagation") {
  const Scalable group = deployment("",
                                    "{spec: {taints: [{key: a, effect: NoSchedule, propagation: Always},"
                                    " {key: b, effect: NoSchedule, propagation: OnInitialization}]}}");
  CHECK(group.traits.taints == std::vector<Taint>{{"a"}, {"b"}});
}

TEST_CASE("OnDelete is read in both versions, and does not hold while rollouts are paused") {
  JsonParser parser;
  const auto decoded = [&](const std::string& yaml) {
    return decode_scalable(parser.parse(yaml_to_json(yaml)), Kind::MachineDeployment, kGroup);
  };
  CHECK(decoded("spec: {strategy: {type: OnDelete}}").shrinks_oldest_set);
  CHECK(decoded("spec: {rollout: {strategy: {type: OnDelete}}}").shrinks_oldest_set);
  CHECK_FALSE(decoded("spec: {rollout: {strategy: {type: RollingUpdate}}}").shrinks_oldest_set);
  CHECK_FALSE(decoded("spec: {paused: true, strategy: {type: OnDelete}}").shrinks_oldest_set);
  CHECK(decoded("metadata: {annotations: {machinedeployment.clusters.x-k8s.io/revision: '12'}}").revision == 12);
}

}  // namespace stepdown::capi
