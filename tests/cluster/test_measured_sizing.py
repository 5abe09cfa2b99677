"""Both servers, with a stand-in for metrics-server behind a real APIService."""

import json
from datetime import datetime, timezone
from pathlib import Path

import pytest
from controller_support import HOME, QUICK, passes
from pipeline_support import install_profiles
from webhook_support import NAMESPACE, Webhook, json_server, try_out

from tools.harness import ControlPlane, objects, wait_for

METRICS = "metrics.k8s.io/v1beta1"
AUTHORS = {"cpu": "4", "memory": "8Gi"}


@pytest.fixture(scope="module")
def shared_control_plane():
    """Their own, because an APIService that has gone upsets discovery."""
    with ControlPlane() as plane:
        plane.namespace(HOME)
        plane.namespace(NAMESPACE)
        install_profiles(plane, Path(__file__).parents[2] / "helm/stepdown")
        yield plane


class Builds:
    """Runs a job's builds, and answers for their usage as metrics-server would."""

    def __init__(self, api):
        self.api, self.count, self.running, self.readings = api, 0, None, 0

    def answer(self, request, _):
        path = request.path.partition("?")[0]
        if path == f"/apis/{METRICS}":
            return {"apiVersion": "v1", "kind": "APIResourceList", "groupVersion": METRICS, "resources": [
                {"name": "pods", "singularName": "", "namespaced": True, "kind": "PodMetrics", "verbs": ["list"]}]}
        if not path.endswith("/pods"):
            return None
        self.readings += 1
        items = [{"metadata": {"namespace": NAMESPACE, "name": name}, "window": "15s",
                  "timestamp": datetime.now(timezone.utc).isoformat(),
                  "containers": [{"name": "main", "usage": {"cpu": "500000000n", "memory": "1048576Ki"}}]}
                 for name in filter(None, [self.running])]
        return {"apiVersion": METRICS, "kind": "PodMetricsList", "metadata": {}, "items": items}

    def pod(self):
        return objects.build(f"unit-{self.count}", NAMESPACE, node="worker", annotations={"stepdown.dev/job": "unit"},
                             **AUTHORS)

    def next_memory(self):
        return try_out(self.api, self.pod())["spec"]["containers"][0]["resources"]["requests"]["memory"]

    def records(self):
        return [build for profile in self.api.items("Profile") for build in profile["spec"]["builds"]]

    def start(self):
        pod = self.api.create({**self.pod(), "status": {"phase": "Running"}})
        self.count, self.running = self.count + 1, pod["metadata"]["name"]
        return pod

    def end(self, **status):
        """The engine deletes the pod at once."""
        self.api.patch("Pod", f"{self.running}/status", {"status": status}, NAMESPACE)
        self.api.delete("Pod", self.running, NAMESPACE)
        self.running = None

    def succeed(self, times):
        for _ in range(times):
            self.start()
            enough = self.readings + 8
            wait_for(lambda: self.readings >= enough, "the build to be measured")
            self.end(phase="Succeeded")
        wait_for(lambda: len(self.records()) == self.count, "the builds to be recorded")


@pytest.fixture
def builds(cluster, api):
    stand_in = Builds(api)
    with json_server(cluster, stand_in.answer) as port:
        api.create(objects.manifest("v1", "Service", "metrics", HOME,
                                    spec={"type": "ExternalName", "externalName": "localhost"}))
        api.create(objects.manifest("apiregistration.k8s.io/v1", "APIService", "v1beta1.metrics.k8s.io", spec={
            "group": "metrics.k8s.io", "version": "v1beta1", "groupPriorityMinimum": 100, "versionPriority": 100,
            "insecureSkipTLSVerify": True, "service": {"namespace": HOME, "name": "metrics", "port": port}}))
        wait_for(lambda: api.call("GET", f"/apis/{METRICS}/pods")[0] == 200, "the metrics API")
        yield stand_in
        api.delete("APIService", "v1beta1.metrics.k8s.io")
    api.delete("Service", "metrics", HOME)
    api.delete("Profile", namespace=NAMESPACE)


OOM_KILLED = {"phase": "Failed", "containerStatuses": [
    {"name": "main", "state": {"terminated": {"exitCode": 137, "reason": "OOMKilled"}}}]}
EVICTED = {"phase": "Failed", "reason": "Evicted", "message": "The node was low on resource: memory."}


@pytest.mark.parametrize("status, reason, restarts", [(OOM_KILLED, "OOMKilled", False), (OOM_KILLED, "OOMKilled", True),
                                                      (EVICTED, "Evicted", False)])
def test_a_job_is_sized_until_it_is_harmed(cluster, api, stepdown, builds, status, reason, restarts):
    def restart_both():
        if restarts:
            for server in (controller, webhook):
                server.restart()
            passes(controller)

    api.create(objects.node("worker"))
    controller = stepdown.serve("controller", *QUICK)
    webhook = Webhook(cluster, stepdown, "--sizing=measured").register()
    builds.succeed(2)
    assert builds.next_memory() == "8Gi"
    builds.succeed(1)
    assert builds.records()[-1]["used"] == [500, 1024]
    restart_both()
    wait_for(lambda: builds.next_memory() == "3904Mi", "the job to be sized")
    [job] = json.loads(stepdown.run("recommend", "-o", "json").stdout)["jobs"]
    assert (job["job"], job["recommended"]) == ("unit", {"cpu": 1.945, "memoryMiB": 3904})

    victim = builds.start()
    wait_for(lambda: controller.metric("stepdown_sizing_given_back_byte_seconds_total") > 0, "the saving to be counted")
    builds.end(**status)
    wait_for(lambda: builds.next_memory() == "8Gi", "the author's requests")
    [event] = wait_for(lambda: api.items("Event", fields="reason=SizedBuildHarmed"), "the event")
    assert event["involvedObject"]["name"] == victim["metadata"]["name"]
    assert event["message"].startswith(f"{reason} with a memory request of 3904Mi; its author's was 8Gi.")
    assert controller.metric("stepdown_sizing_builds_harmed_total", reason=reason) == 1

    restart_both()
    builds.succeed(4)
    assert try_out(api, builds.pod())["spec"]["containers"][0]["resources"]["requests"] == AUTHORS
    builds.succeed(1)
    wait_for(lambda: builds.next_memory() != "8Gi", "a lower request to be earned again")
    assert int(builds.next_memory().removesuffix("Mi")) >= 3904 * 1.25


def test_a_kill_while_the_controller_is_down_is_not_missed(cluster, api, stepdown, builds):
    controller = stepdown.serve("controller", *QUICK)
    Webhook(cluster, stepdown, "--sizing=measured").register()
    builds.succeed(3)
    wait_for(lambda: builds.next_memory() != "8Gi", "the job to be sized")
    controller.kill()
    api.patch("Pod", builds.start()["metadata"]["name"] + "/status", {"status": OOM_KILLED}, NAMESPACE)
    controller.restart()
    wait_for(lambda: builds.next_memory() == "8Gi", "the author's requests")
    assert len(builds.records()) == 4


def test_without_a_metrics_api_it_says_so_once_and_records_the_rest(cluster, api, stepdown):
    controller, builds = stepdown.serve("controller", *QUICK), Builds(api)
    builds.start()
    passes(controller, 10)
    builds.end(phase="Succeeded")
    [record] = wait_for(builds.records, "the build to be recorded")
    assert record["requested"] == [4000, 8192] and "used" not in record
    assert controller.log().count("builds are not measured") == 1
    api.delete("Profile", namespace=NAMESPACE)
