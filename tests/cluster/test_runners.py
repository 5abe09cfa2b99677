"""Runners of Actions Runner Controller, against a real API server. The tests play ARC's part."""

import pytest

from controller_support import passes
from pipeline_support import needs
from tools.harness import objects, runners, wait_for

GROUP, KIND = "actions.github.com", "EphemeralRunner"
FINALIZER = "ephemeralrunner.actions.github.com/runner-registration-finalizer"
DELETING_RUNNER = r"^DELETE \S+/ephemeralrunners/"


@pytest.fixture
def runner(scene, api):
    """An idle runner on the node "spare". Gives a function that says whether it has been dismissed."""
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    version = {"name": "v1alpha1", "served": True, "storage": True, "schema": schema, "subresources": {"status": {}}}
    definition = f"ephemeralrunners.{GROUP}"
    api.create(objects.manifest("apiextensions.k8s.io/v1", "CustomResourceDefinition", definition, spec={
        "group": GROUP, "scope": "Namespaced", "names": {"kind": KIND, "plural": "ephemeralrunners"},
        "versions": [version]}))
    wait_for(lambda: api.call("GET", f"/apis/{GROUP}/v1alpha1/ephemeralrunners")[0] == 200, "the CRD")
    scene.empty_node()
    manifest = objects.manifest(f"{GROUP}/v1alpha1", KIND, "runner", "default", status={"runnerId": 7})
    manifest["metadata"]["finalizers"] = [FINALIZER]
    api.create(objects.owned(objects.build("runner", node="spare"), api.create(manifest)))
    scene.wait_running("runner")
    yield lambda: "deletionTimestamp" in api.get(KIND, "runner", "default")["metadata"]
    api.patch(KIND, "runner", {"metadata": {"finalizers": None}}, "default")
    api.delete("CustomResourceDefinition", definition)
    wait_for(lambda: not api.find("CustomResourceDefinition", definition), "the CRD to go")


def test_an_idle_runner_is_dismissed_and_its_node_waits_for_the_pod(scene, api, runner):
    dry_run = scene.simulated("--dry-run")
    dry_run.wait_until(lambda: "would dismiss the idle runner default/runner from spare" in dry_run.log(), "the plan")
    dismissals = wait_for(lambda: dry_run.status().get("dismiss"), "/status, which follows the log")
    assert dismissals == [{"runner": "default/runner", "node": "spare"}]
    assert not runner()
    dry_run.kill()

    controller = scene.simulated()
    wait_for(runner, "the dismissal")
    # With no finalizer of the garbage collector's, which would delete the pod without waiting for ARC.
    assert api.get(KIND, "runner", "default")["metadata"]["finalizers"] == [FINALIZER]
    passes(controller, 10)
    assert controller.verdict("spare")["state"] == "retiring"
    scene.kubelet.finish("runner")
    scene.settles_at("anchor")


def test_a_runner_whose_job_is_recorded_at_the_last_moment_is_not_dismissed(scene, api, runner):
    taken = []

    def take_a_job():
        taken.append(api.patch(KIND, "runner/status", {"status": {"jobId": "41"}}, "default"))

    scene.interceptor.on(DELETING_RUNNER, before=take_a_job)
    controller = scene.simulated()
    wait_for(lambda: taken, "the attempt")
    passes(controller, 10)
    assert not runner()


def test_a_build_does_not_take_the_room_of_a_job_that_has_yet_to_come(api, start_pool):
    pool = start_pool()
    waiting = pool.start(runners.runner("waiting", cpu="500m", annotations=needs("3")))
    assert pool.closed_nodes() == {pool.first_node}

    assert pool.start(objects.build("plain", cpu="2"))["spec"]["nodeName"] != pool.first_node

    pool.start(runners.job(waiting, cpu="3", memory="1Gi"))
    wait_for(lambda: not pool.closed_nodes(), "the node to open, since the job has its room")


def test_a_runner_of_higher_priority_waits_and_preempts_no_busy_one(scene, api, start_pool):
    pool = start_pool(most=1)
    busy = pool.start(runners.runner("busy", cpu="500m", annotations=needs("3")))
    pool.start(runners.job(busy, cpu="3"))
    api.create(objects.manifest("scheduling.k8s.io/v1", "PriorityClass", "urgent", value=1000))
    try:
        # Even by itself it fits only if the scheduler takes the busy runner away.
        urgent = runners.runner("urgent", cpu="1", annotations=needs("3"), priorityClassName="urgent")
        wait_for(lambda: api.call("POST", api.path("Pod", namespace="default"), urgent)[0] == 201, "the class")
    finally:
        api.delete("PriorityClass", "urgent")
    wait_for(lambda: "at its maximum" in pool.why_held("urgent"), "the hold to be explained")
    passes(pool.controller, 10)
    assert pool.is_held("urgent") and scene.kubelet.lost == {}

    for name in ("busy-workflow", "busy"):
        scene.kubelet.finish(name)

    scene.wait_running("urgent")
    assert scene.kubelet.lost == {}
