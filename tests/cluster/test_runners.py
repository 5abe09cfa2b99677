"""Idle runners of Actions Runner Controller, against a real API server. The tests play ARC's part."""

import pytest

from controller_support import passes
from tools.harness import objects, wait_for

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
