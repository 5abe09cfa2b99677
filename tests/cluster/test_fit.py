"""`explain pods` against kube-scheduler itself, which tells an extender of ours the nodes that pass its filters."""

import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from random_manifests import NAMESPACES, RandomManifests

from tools.harness import ControlPlane, Process, Stepdown, objects, program

PENDING_PODS = 100


class Extender(BaseHTTPRequestHandler):
    """Notes the nodes on offer and refuses them all, so that each pod is judged against the same cluster."""

    def do_POST(self):
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.offered[key(asked["Pod"])] = set(asked["NodeNames"])
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b'{"NodeNames": []}')

    def log_message(self, *_):
        pass


def key(pod):
    return f"{pod['metadata']['namespace']}/{pod['metadata']['name']}"


@pytest.fixture(scope="module")
def plane():
    # No controller runs that would lift the first one's taints, or the second one's finalizers.
    flag = "--disable-admission-plugins=TaintNodesByCondition,StorageObjectInUseProtection"
    with ControlPlane(api_flags=[flag]) as made:
        for name, labels in NAMESPACES.items():
            made.api.create(objects.manifest("v1", "Namespace", name, labels=labels))
        yield made


@pytest.fixture
def empty_plane(plane):
    yield plane
    plane.clear()
    plane.api.delete("PersistentVolumeClaim", namespace="red")
    for kind in ("PersistentVolume", "StorageClass", "CSINode"):
        plane.api.delete(kind)


def verdicts_of_the_scheduler(plane):
    """The nodes that each pending pod fits, and what the scheduler said of the others."""
    def refusals():
        pending = [pod for pod in plane.api.items("Pod") if "nodeName" not in pod["spec"]]
        return {key(pod): condition["message"] for pod in pending for condition in pod["status"].get("conditions", [])}

    with ThreadingHTTPServer(("127.0.0.1", 0), Extender) as extender:
        extender.offered = {}
        threading.Thread(target=extender.serve_forever, daemon=True).start()
        config = plane.folder / "scheduler.json"
        config.write_text(json.dumps({
            "apiVersion": "kubescheduler.config.k8s.io/v1", "kind": "KubeSchedulerConfiguration",
            "clientConnection": {"kubeconfig": str(plane.kubeconfig), "qps": 500, "burst": 500},
            "leaderElection": {"leaderElect": False},
            "extenders": [{"urlPrefix": f"http://127.0.0.1:{extender.server_port}", "filterVerb": "filter",
                           "nodeCacheCapable": True, "httpTimeout": "60s"}]}))
        scheduler = Process([program("kube-scheduler"), f"--config={config}", "--secure-port=0"],
                            plane.folder / "kube-scheduler.log")
        try:
            scheduler.wait_until(lambda: len(refusals()) == PENDING_PODS, "a verdict on every pod")
        finally:
            scheduler.kill()
            extender.shutdown()
    return {pod: (extender.offered.get(pod, set()), said) for pod, said in refusals().items()}


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", 4))))
def test_pods_fit_the_nodes_that_pass_the_schedulers_filters(empty_plane, seed):
    make = RandomManifests(seed)
    for manifest in [*make.cluster(), *(make.pod(f"pending-{index}") for index in range(PENDING_PODS))]:
        empty_plane.api.create(manifest)

    theirs = verdicts_of_the_scheduler(empty_plane)
    explained = Stepdown(empty_plane).run("explain", "pods", "-o", "json")

    assert explained.returncode == 0, explained.stderr
    ours = {pod["pod"]: pod for pod in json.loads(explained.stdout)["pods"]}
    assert ours.keys() == theirs.keys()
    assert any(fits for fits, _ in theirs.values())
    for pod, (fits, said) in theirs.items():
        assert set(ours[pod]["fits"]) == fits, f"{pod}: the scheduler said {said}; we, {ours[pod]['reasons']}"
