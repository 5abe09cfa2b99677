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
  CHECK(decode_pod(pod).ties.runner == "r");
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

TEST_CASE("a build's work has ended once only its sidecars run") {
  const auto only_sidecars_left = [](std::string_view labels, std::string_view restart, std::string_view ended,
                                     int exit_code, std::string_view running) {
    JsonParser parser;
    return decode_pod(parser.parse(fmt::format(
                          R"({{"metadata": {{"name": "job", "labels": {{{}}}}}, "spec": {{"restartPolicy": "{}"}},
             "status": {{"phase": "Running", "containerStatuses": [
               {{"name": "{}", "state": {{"terminated": {{"exitCode": {}, "finishedAt": "2026-01-01T00:00:00Z"}}}}}},
               {{"name": "{}", "state": {{"running": {{}}}}}}]}}}})",
                          labels, restart, ended, exit_code, running)))
        .has_only_sidecars_left();
  };
  const std::string_view runner = R"("actions-runner": "", "runner-deployment-name": "linux")";
  CHECK(only_sidecars_left(runner, "Never", "runner", 1, "docker"));
  CHECK_FALSE(only_sidecars_left(runner, "Never", "docker", 0, "runner"));
  CHECK(only_sidecars_left("", "OnFailure", "main", 0, "istio-proxy"));
  CHECK_FALSE(only_sidecars_left("", "OnFailure", "main", 1, "istio-proxy"));
  CHECK_FALSE(only_sidecars_left("", "Always", "main", 0, "istio-proxy"));
  CHECK_FALSE(only_sidecars_left("", "Never", "clone", 0, "test"));
}

TEST_CASE("a manager and a build daemon are known by their images") {
  const auto work_of = [](std::string_view image) {
    JsonParser parser;
    return *decode_pod(parser.parse(fmt::format(R"({{"spec": {{"containers": [{{"image": "{}"}}]}}}})", image))).work;
  };
  CHECK(name_of(work_of("mirror.test:5000/gitlab/gitlab-runner:v18@sha256:00").manages) == "gitlab");
  CHECK(name_of(work_of("woodpeckerci/woodpecker-agent").manages) == "woodpecker");
  CHECK(name_of(work_of("gitlab/gitlab-runner-helper:v18").manages) == "none");
  CHECK(name_of(work_of("tools/not-jenkins:2").manages) == "none");
  CHECK(work_of("moby/buildkit:rootless").builds_images);
  CHECK_FALSE(work_of("buildkite/agent:3").builds_images);
}

TEST_CASE("a build names its daemon by a Service or by a pod") {
  const auto daemon_at = [](std::string_view address) {
    JsonParser parser;
    const Pod pod = decode_pod(parser.parse(fmt::format(
        R"({{"spec": {{"containers": [{{"env": [{{"name": "BUILDKIT_HOST", "value": "{}"}}]}}]}}}})", address)));
    const auto& [ns, name, is_pod] = pod.work->daemon;
    return name.empty() ? "" : fmt::format("{} {}/{}", is_pod ? "pod" : "service", ns, name);
  };
  CHECK(daemon_at("tcp://buildkitd:1234") == "service /buildkitd");
  CHECK(daemon_at("tcp://buildkitd.tools.svc.cluster.local:1234") == "service tools/buildkitd");
  CHECK(daemon_at("tcp://buildkitd-0.buildkitd.tools.svc:1234") == "pod tools/buildkitd-0");
  CHECK(daemon_at("kube-pod://engine-x7?namespace=dagger&container=engine") == "pod dagger/engine-x7");
  CHECK(daemon_at("tcp://localhost:1234") == "");
  CHECK(daemon_at("unix:///run/buildkit/buildkitd.sock") == "");
}

TEST_CASE("a batch scheduler's pod may be of a gang, and may wait for its queue's quota") {
  const auto refused = [](std::string_view scheduler, std::string_view message) {
    JsonParser parser;
    return decode_pod(parser.parse(fmt::format(
        R"({{"metadata": {{"annotations": {{"scheduling.k8s.io/group-name": "training"}}}},
             "spec": {{"schedulerName": "{}"}},
             "status": {{"conditions": [{{"type": "PodScheduled", "reason": "Unschedulable", "message": "{}"}}]}}}})",
        scheduler, message)));
  };
  CHECK(refused("volcano", "").traits->gang == "training");
  CHECK((refused("volcano", "queue resource quota insufficient").scheduling == Scheduling::Gated));
  CHECK((refused("volcano", "1 Insufficient cpu").scheduling == Scheduling::Unschedulable));
  CHECK(
      (refused("default-scheduler", "1 node(s) had untolerated taint quota").scheduling == Scheduling::Unschedulable));
}

TEST_CASE("a node keeps only the conditions that are amiss") {
  JsonParser parser;
  const Node node = decode_node(parser.parse(R"({"status": {"conditions": [
      {"type": "Ready", "status": "True"}, {"type": "DiskPressure", "status": "False"},
      {"type": "KernelReady", "status": "True"}, {"type": "KernelDeadlock", "status": "True"},
      {"type": "StorageReady", "status": "False"}, {"type": "NetworkingReady", "status": "Unknown"}]}})"));
  REQUIRE(node.conditions.size() == 2);
  CHECK(node.conditions[0].type == "KernelDeadlock");
  CHECK(node.conditions[1].type == "StorageReady");
}

}  // namespace stepdown
