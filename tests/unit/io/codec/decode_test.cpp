#include "io/codec/decode.hpp"

#include "core/model/error.hpp"
#include "tests/unit/support/print.hpp"

namespace stepdown {

TEST_CASE("replicas share their spec, traits and labels") {
  JsonParser parser;
  const auto replica = [&](int number) {
    return decode_pod(parser.parse(fmt::format(
        R"({{"metadata": {{"name": "web-{0}", "labels": {{"app": "web"}},
                           "ownerReferences": [{{"kind": "ReplicaSet", "name": "web", "controller": true}}]}},
             "spec": {{"nodeName": "n{0}", "containers": [{{"resources": {{"limits": {{"cpu": 0.1}}}}}}]}}}})",
        number)));
  };
  const Pod first = replica(1);
  const Pod second = replica(2);
  CHECK(first.key() == "default/web-1");
  CHECK(first.spec->request.cpu == "100m"_q);
  CHECK(&*first.spec == &*second.spec);
  CHECK(&*first.traits == &*second.traits);
  CHECK(&*first.labels == &*second.labels);
}

TEST_CASE("affinity assistants share their traits, and only one that may be evicted names its StatefulSet") {
  JsonParser parser;
  const auto assistant = [&](std::string_view run, bool safe_to_evict) {
    return decode_pod(parser.parse(fmt::format(
        R"({{"metadata": {{"name": "{0}-0",
             "labels": {{"app.kubernetes.io/component": "affinity-assistant", "tekton.dev/pipelineRun": "{0}"}},
             "annotations": {{"cluster-autoscaler.kubernetes.io/safe-to-evict": "{1}"}},
             "ownerReferences": [{{"kind": "StatefulSet", "name": "{0}", "controller": true}}]}}}})",
        run, safe_to_evict)));
  };
  const Pod first = assistant("first", false);
  const Pod second = assistant("second", false);
  CHECK(&*first.traits == &*second.traits);
  CHECK(assistant("third", true).traits->controller.value().name == "third");
}

TEST_CASE("a bad field is named, and in a live cluster its pod still holds its node") {
  JsonParser parser;
  const Json pod = parser.parse(R"({"metadata": {"name": "odd"},
      "spec": {"nodeName": "a", "containers": [{"resources": {"requests": {"memory": "2GB"}}}]}})");
  CHECK_THROWS_WITH_AS((void)decode_pod(pod), R"(memory is not a quantity such as 500m or 2Gi: "2GB")", Error);
  CHECK(decode_pod_leniently(pod).node == "a");
  CHECK(decode_pod_leniently(pod).traits->undecodable);
  CHECK_THROWS_WITH((void)decode_node(parser.parse(R"({"spec": {"taints": 3}})")), "taints should be a list, not 3");
}

TEST_CASE("the controller and the webhook classify a pod alike") {
  JsonParser parser;
  const Json pod = parser.parse(R"({"metadata": {"name": "r", "labels": {"actions-ephemeral-runner": "True"},
        "annotations": {"stepdown.dev/in-turn": "runner"},
        "ownerReferences": [{"kind": "EphemeralRunner", "name": "r", "controller": true}]},
      "spec": {"containers": [{"name": "runner",
                               "env": [{"name": "ACTIONS_RUNNER_CONTAINER_HOOKS", "value": "/k8s/index.js"}]}]}})");
  const Work work = decode_submission(pod).work;
  CHECK((work.role == Role::Anchor));
  CHECK(work.runner == "r");
  CHECK(work.in_turn.size() == 1);
  CHECK((*decode_pod(pod).work == work));
}

TEST_CASE("a pod has never started only if its kubelet says so of every container") {
  const auto never_started = [](std::string_view statuses) {
    JsonParser parser;
    return decode_pod(parser.parse(fmt::format(R"({{"status": {{"phase": "Pending"{}}}}})", statuses))).never_started;
  };
  const std::string waiting = R"(, "containerStatuses": [{"state": {"waiting": {}}}])";
  CHECK(never_started(waiting));
  CHECK_FALSE(never_started(""));
  CHECK_FALSE(never_started(waiting + R"(, "initContainerStatuses": [{"state": {"running": {}}}])"));
  CHECK_FALSE(never_started(waiting + R"(, "initContainerStatuses": [{"state": {"terminated": {}}}])"));
  CHECK_FALSE(never_started(R"(, "containerStatuses": [{"state": {"waiting": {}}, "restartCount": 1}])"));
  CHECK_FALSE(never_started(R"(, "containerStatuses": [{"state": {"waiting": {}}, "lastState": {"terminated": {}}}])"));
}

TEST_CASE("an EphemeralRunner is busy by either field, and safe to delete only once ARC would ask GitHub") {
  const auto runner = [](std::string_view finalizer, std::string_view status) {
    JsonParser parser;
    return decode_runner(parser.parse(
        fmt::format(R"({{"metadata": {{"finalizers": ["ephemeralrunner.actions.github.com/{}"]}}, "status": {{{}}}}})",
                    finalizer, status)));
  };
  CHECK(runner("runner-registration-finalizer", R"("runnerId": 7)").safe_to_delete);
  CHECK_FALSE(runner("runner-registration-finalizer", R"("runnerId": 0)").safe_to_delete);
  CHECK_FALSE(runner("finalizer", R"("runnerId": 7)").safe_to_delete);
  CHECK(runner("finalizer", R"("jobId": "a1")").has_job);
  CHECK(runner("finalizer", R"("jobRequestId": 41)").has_job);
  CHECK_FALSE(runner("finalizer", R"("jobId": "", "jobRequestId": 0)").has_job);
}

TEST_CASE("a LimitRange is completed as the API server would") {
  JsonParser parser;
  const LimitRange range = decode_limit_range(
      parser.parse(R"({"spec": {"limits": [{"type": "Container", "max": {"cpu": 2}, "min": {"memory": "1Mi"}}]}})"));
  CHECK(range.container.default_limit == ResourceList{{kCpu, "2"_q}});
  CHECK(range.container.default_request == ResourceList{{kCpu, "2"_q}, {kMemory, "1Mi"_q}});
}

TEST_CASE("JSON that nests too deeply is refused") {
  JsonParser parser;
  CHECK(parser.parse(std::string(100, '[') + std::string(100, ']')).is_array());
  CHECK_THROWS_WITH((void)parser.parse(std::string(200, '[') + std::string(200, ']')),
                    "JSON is nested more than 128 levels deep");
}

}  // namespace stepdown
