"""The guard's view of runners, and the builds that a kubelet or a dying machine would take."""

import json
import threading

from controller_support import HOME, passes
from interceptor import refuse
from pipeline_support import start_webhook
from tools.harness import objects, runners, wait_for
from webhook_support import Webhook, try_out

REMOVAL_LABEL = "stepdown.dev/removal"
LISTING_PODS = r"^GET /api/v1/pods\?"


def may_evict(webhook, name):
    connection = webhook.connect()
    connection.request("POST", "/validate-eviction", json.dumps({
        "apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview",
        "request": {"uid": "1", "subResource": "eviction", "namespace": "default", "name": name}}))
    return json.load(connection.getresponse())["response"]["allowed"]


def test_a_runner_is_guarded_from_the_start_of_its_job(cluster, scene, api, stepdown, ephemeral_runners):
    scene.node("a")
    owner = api.create(objects.manifest("actions.github.com/v1alpha1", "EphemeralRunner", "runner", "default"))
    api.create(objects.owned(runners.runner("runner", "1", node="a"), owner))
    scene.wait_running("runner")
    webhook = Webhook(cluster, stepdown, f"--namespace={HOME}", "--guard-evictions=1h")
    assert may_evict(webhook, "runner")

    api.patch("Pod", "runner/status", {"status": {"startTime": "2025-01-01T00:00:00Z"}}, "default")
    api.patch("EphemeralRunner", "runner/status", {"status": {"jobRequestId": 7}}, "default")
    wait_for(lambda: not may_evict(webhook, "runner"), "the guard to see the job")


def test_the_webhook_is_not_ready_before_the_guard_has_its_pods(cluster, scene, stepdown, interceptor):
    scene.node("a")
    scene.build("precious", "a")
    listed = threading.Event()
    interceptor.on(LISTING_PODS, before=listed.wait)
    webhook = Webhook(cluster, stepdown, "--guard-evictions=1h", kubeconfig=interceptor.kubeconfig, ready=False)
    try:
        webhook.server.wait_until(lambda: "serving on" in webhook.server.log(), "the certificate")
        wait_for(lambda: "pods are not listed yet" in webhook.server.get("/readyz")[1], "the reason")
    finally:
        listed.set()
    webhook.server.wait_until_ready()
    assert not may_evict(webhook, "precious")


def test_a_guard_that_may_not_list_pods_is_ready_and_lets_all_through(cluster, scene, stepdown, interceptor):
    scene.node("a")
    scene.build("precious", "a")
    interceptor.on(LISTING_PODS, before=refuse(403), times=10_000)
    assert may_evict(Webhook(cluster, stepdown, "--guard-evictions=1h", kubeconfig=interceptor.kubeconfig), "precious")


def test_a_build_that_its_kubelet_refuses_is_counted_unless_that_was_before_our_time(scene, api):
    def be_refused(name):
        scene.build(name, "anchor", cpu="2")
        wait_for(lambda: api.get("Pod", name, "default")["status"]["phase"] == "Failed", "the refusal")

    scene.anchor()
    be_refused("earlier")
    controller = scene.controller()
    passes(controller)
    be_refused("refused")
    assert scene.event("BuildDisrupted", "refused") == "the kubelet of anchor refused it: OutOfcpu"
    assert controller.metric("stepdown_builds_disrupted_total", cause="refused") == 1


def test_a_build_that_its_kubelet_evicts_for_pressure_is_counted(scene):
    scene.anchor()
    scene.wait_running("long-build")
    controller = scene.controller()
    passes(controller)
    scene.kubelet.evict("long-build")
    scene.event("BuildDisrupted", "long-build")
    assert controller.metric("stepdown_builds_disrupted_total", cause="evicted") == 1


def test_a_build_that_tolerates_every_taint_is_kept_off_a_node_that_is_being_removed(cluster, scene, api, stepdown):
    def labels():
        return api.get("Node", "spare")["metadata"]["labels"]

    start_webhook(cluster, stepdown)
    scene.empty_node()
    controller = scene.simulated("--book-runs=false", "--pack-builds=false", "--node-delete-delay-after-taint=1m")
    wait_for(lambda: REMOVAL_LABEL in labels(), "the label")
    tolerant = objects.build("tolerant", tolerations=[{"operator": "Exists"}])
    affinity = wait_for(lambda: try_out(api, tolerant)["spec"].get("affinity"), "the offer")
    assert affinity["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]["nodeSelectorTerms"] == [
        {"matchExpressions": [{"key": REMOVAL_LABEL, "operator": "DoesNotExist"}]}]

    controller.kill()
    assert stepdown.run("untaint", "--all", "--ignore-cluster-autoscaler-lease").returncode == 0
    assert REMOVAL_LABEL not in labels()
