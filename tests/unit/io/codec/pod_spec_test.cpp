#include "io/codec/decode.hpp"
#include "tests/unit/support/print.hpp"

namespace stepdown {

TEST_CASE("a toleration compares integers by Gt and Lt, and an unknown operator makes the pod unpredictable") {
  JsonParser parser;
  const auto with_operator = [&](const char* op) {
    return decode_pod(parser.parse(
        fmt::format(R"({{"spec": {{"tolerations": [{{"key": "sla", "operator": "{}", "value": "900"}}]}}}})", op)));
  };
  const auto tolerates = [&](const char* op, const char* value) {
    return with_operator(op).spec->node_rules->tolerations.at(0).tolerates({"sla", value});
  };
  CHECK(tolerates("Gt", "1000"));
  CHECK(tolerates("Lt", "-1"));
  CHECK(tolerates("", "900"));
  for (const char* value : {"900", "95", "0950", "+950", "950x", "", "99999999999999999999"}) {
    CAPTURE(value);
    CHECK_FALSE(tolerates("Gt", value));
  }
  CHECK_FALSE(tolerates("Lt", "900"));
  CHECK(with_operator("Gt").spec->unmodelled.empty());
  CHECK(with_operator("SemverGt").spec->unmodelled == "a toleration with an unknown operator");
}

TEST_CASE("a pod-level resize counts at its larger side, unless it is infeasible") {
  JsonParser parser;
  const auto cpu_of = [&](int wanted, const char* reason) {
    const std::string pod = fmt::format(R"({{"spec": {{"resources": {{"requests": {{"cpu": {}}}}}}},
        "status": {{"resources": {{"requests": {{"cpu": 3}}}}, "allocatedResources": {{"cpu": 2}},
                    "conditions": [{{"type": "PodResizePending", "reason": "{}"}}]}}}})",
                                        wanted, reason);
    return decode_pod(parser.parse(pod)).spec->request.cpu;
  };
  CHECK(cpu_of(1, "") == "3"_q);
  CHECK(cpu_of(8, "Deferred") == "8"_q);
  CHECK(cpu_of(8, "Infeasible") == "3"_q);
}

TEST_CASE("a storage capacity goes by its largest volume, where it states one") {
  JsonParser parser;
  CHECK(decode_storage_capacity(parser.parse(R"({"capacity": "9Gi"})")).largest_volume == "9Gi"_q);
  CHECK(decode_storage_capacity(parser.parse(R"({"capacity": "9Gi", "maximumVolumeSize": "2Gi"})")).largest_volume ==
        "2Gi"_q);
}

TEST_CASE("devices of a class, a gang and a rule that restarts all containers make a pod unpredictable") {
  JsonParser parser;
  const auto unmodelled = [&](const char* pod) { return decode_pod(parser.parse(pod)).spec->unmodelled.str(); };
  CHECK(
      unmodelled(
          R"({"spec": {"containers": [{"resources": {"limits": {"deviceclass.resource.kubernetes.io/gpu": 1}}}]}})") ==
      "devices of a DeviceClass");
  CHECK(unmodelled(R"({"status": {"extendedResourceClaimStatus": {"resourceClaimName": "c"}}})") ==
        "devices of a DeviceClass");
  CHECK(unmodelled(R"({"spec": {"schedulingGroup": {"podGroupName": "gang"}}})") == "a scheduling group");
  CHECK(unmodelled(R"({"spec": {"initContainers": [{"restartPolicyRules": [{"action": "RestartAllContainers"}]}]}})") ==
        "a RestartAllContainers rule");
  CHECK(unmodelled(R"({"spec": {"containers": [{"restartPolicyRules": [{"action": "Restart"}]}]}})").empty());
}

}  // namespace stepdown
