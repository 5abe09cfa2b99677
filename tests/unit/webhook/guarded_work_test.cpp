#include "webhook/guarded_work.hpp"

#include <nlohmann/json.hpp>

#include "tests/unit/support/print.hpp"

namespace stepdown::webhook {
namespace {

using nlohmann::json;

const Time kNoon{std::chrono::sys_days{std::chrono::year{2026} / 1 / 1} + 12h};

json pod_started(const std::string& name, Duration ago, const json& labels) {
  return {{"metadata", {{"name", name}, {"namespace", "ci"}, {"uid", name}, {"labels", labels}}},
          {"spec", {{"nodeName", "a"}, {"restartPolicy", "Never"}, {"containers", json::array({{{"name", "main"}}})}}},
          {"status", {{"phase", "Running"}, {"startTime", format_time(kNoon - ago)}}}};
}

json task_of(const std::string& assistant, Duration ago) {
  json task = pod_started("task", ago, {{"tekton.dev/taskRun", "task"}});
  const json labels{{"app.kubernetes.io/component", "affinity-assistant"}, {"app.kubernetes.io/instance", assistant}};
  task["spec"]["affinity"]["podAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"] =
      json::array({{{"topologyKey", "kubernetes.io/hostname"}, {"labelSelector", {{"matchLabels", labels}}}}});
  return task;
}

// For how long the work has run that evicting `pod` would lose.
std::optional<Duration> age_of_work(const json& pod, const std::vector<json>& others,
                                    const GuardedRunner* runner = nullptr) {
  JsonParser parser;
  GuardedPods pods;
  for (const json& each : others) {
    pods.push_back(std::make_shared<const GuardedPod>(decode_guarded_pod(parser.parse(each.dump()))));
  }
  const auto started = work_started(decode_guarded_pod(parser.parse(pod.dump())), runner, [&] { return pods; });
  return started ? std::optional{kNoon - *started} : std::nullopt;
}

}  // namespace

TEST_CASE("an assistant is guarded only by its running followers, and dated by the newest") {
  const json assistant = pod_started(
      "assistant", 3h, {{"app.kubernetes.io/component", "affinity-assistant"}, {"app.kubernetes.io/instance", "one"}});
  CHECK((age_of_work(assistant, {task_of("one", 1h), task_of("one", 5min)}) == 5min));

  json waiting = task_of("one", 1min);
  waiting["spec"].erase("nodeName");
  json elsewhere = task_of("one", 1min);
  elsewhere["metadata"]["namespace"] = "other";
  CHECK_FALSE(age_of_work(assistant, {waiting, elsewhere, task_of("two", 1min)}).has_value());
}

TEST_CASE("a runner is dated by its job") {
  json runner = pod_started("runner", 3h, {{"actions-ephemeral-runner", "True"}});
  const json job = pod_started("runner-workflow", 2min, {{"runner-pod", "runner"}});
  const GuardedRunner idle;
  const GuardedRunner busy{.job_started = kNoon - 3min};
  CHECK_FALSE(age_of_work(runner, {pod_started("other", 1min, {{"runner-pod", "other"}})}, &idle).has_value());
  CHECK((age_of_work(runner, {job}, &idle) == 2min));
  CHECK((age_of_work(runner, {job}, &busy) == 3min));
  CHECK((age_of_work(runner, {}) == 3h));

  runner["metadata"]["annotations"]["cluster-autoscaler.kubernetes.io/safe-to-evict"] = "true";
  CHECK((age_of_work(runner, {}, &busy) == 3min));
  CHECK((age_of_work(runner, {job}) == 2min));
  CHECK_FALSE(age_of_work(runner, {}).has_value());
}

TEST_CASE("a job began when it was written to its EphemeralRunner, or else when it was first seen") {
  JsonParser parser;
  json runner{{"metadata", {{"name", "runner"}, {"namespace", "ci"}, {"uid", "1"}}}};
  const auto decode = [&](const GuardedRunner* previous, Time now) {
    return decode_guarded_runner(parser.parse(runner.dump()), previous, now);
  };
  CHECK_FALSE(decode(nullptr, kNoon).job_started.has_value());
  runner["status"]["jobRequestId"] = 7;
  const GuardedRunner first = decode(nullptr, kNoon);
  CHECK((decode(&first, kNoon + 1h).job_started == kNoon));

  runner["metadata"]["managedFields"] = json::parse(R"([
    {"time": "2026-01-01T09:00:00Z", "fieldsV1": {"f:status": {"f:runnerId": {}}}},
    {"time": "2026-01-01T11:00:00Z", "fieldsV1": {"f:status": {"f:jobRequestId": {}}}}])");
  CHECK((decode(nullptr, kNoon).job_started == kNoon - 1h));
}

}  // namespace stepdown::webhook
