"""Upgrading a pool: `stepdown retire`, and the guard against other people's drains."""

import json
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

from controller_support import HOME, STATUS, passes
from pipeline_support import run_pipeline, run_to_its_end, start_webhook, would_hold
from webhook_support import Webhook, configuration

from tools.harness import Mirror, objects, program, wait_for

REPLACING = "stepdown.dev/replacing"
BOOT_SECONDS = 5


def test_every_node_of_a_pool_is_replaced_under_load_and_through_a_crash(cluster, scene, api, stepdown):
    old = {f"old-{index}" for index in range(3)}
    for name in old:
        scene.node(name)
    start_webhook(cluster, stepdown)
    controller = scene.simulated("--kube-client-qps=100", "--kube-client-burst=100", "--scale-down-unneeded-time=1m",
                                 group={"min": 3, "max": 9, "bootTime": f"{BOOT_SECONDS}s"})
    wait_for(lambda: would_hold(api), "anchors to be held")
    pods, work = Mirror(api, "Pod"), []

    def keep_coming(pool, until):
        deadline = time.monotonic() + 120
        while not until():
            assert time.monotonic() < deadline, controller.status()
            build = objects.build(f"build-{len(work)}", cpu="1", seconds=2)
            work.append(pool.submit(lambda pod: [run_to_its_end(api, pods, pod)], build))
            work.append(pool.submit(run_pipeline, api, pods, f"run-{len(work)}", 2, "1"))
            time.sleep(1)

    with ThreadPoolExecutor(64) as pool:
        keep_coming(pool, lambda: len(work) >= 4)
        following = pool.submit(stepdown.run, "retire", "-l", "stepdown.dev/simulated-group=ci", "--wait")
        keep_coming(pool, lambda: old - scene.nodes())
        controller.restart()
        keep_coming(pool, lambda: not old & scene.nodes())
    pods.close()

    assert scene.kubelet.lost == {}
    assert max(wait for each in work for wait in each.result()) < 2 * BOOT_SECONDS
    assert len(scene.nodes()) >= 3
    assert following.result().returncode == 0
    assert {f"{name} is gone" for name in old} <= set(following.result().stdout.splitlines())


def test_beside_another_autoscaler_a_node_is_emptied_and_a_request_can_be_taken_back(scene, api, stepdown):
    scene.empty_node()
    scene.build("last", "spare")
    controller = scene.controller("--retire-nodes")
    missing = stepdown.run("retire", "spare", "spaer")
    assert (missing.returncode, "there is no node spaer" in missing.stderr) == (1, True)
    passes(controller)
    assert "replacement" not in controller.verdict("spare")

    stepdown.run("retire", "spare")
    wait_for(lambda: REPLACING in scene.taints("spare"), "the taint")
    stepdown.run("retire", "node/spare", "--undo")
    wait_for(lambda: REPLACING not in scene.taints("spare"), "the taint to be lifted")

    scene.kubelet.finish("last")
    assert "spare is emptied of builds" in stepdown.run("retire", "spare", "--wait").stdout
    assert "spare" in scene.nodes()


def test_waiting_does_not_believe_a_status_that_a_tenant_has_made(scene, api, stepdown):
    scene.empty_node()
    scene.build("last", "spare")
    scene.controller("--retire-nodes")
    real = wait_for(lambda: api.items("ConfigMap", HOME, labels="stepdown.dev/status"), "the status")[0]
    overview = json.loads(real["data"]["overview.json"])
    overview["replacements"] = [{"name": "spare", "stage": "emptied", "message": "what the tenant says"}]
    api.create({"apiVersion": "v1", "kind": "ConfigMap", "data": {"overview.json": json.dumps(overview)},
                "metadata": {"name": STATUS, "namespace": "default", "labels": real["metadata"]["labels"]}})

    refused = stepdown.run("retire", "spare", "--wait")
    assert refused.returncode == 2 and f"default and {HOME} each have a controller's status" in refused.stderr
    assert "stepdown.dev/retire" not in api.get("Node", "spare")["metadata"].get("annotations", {})

    scene.kubelet.finish("last")
    followed = stepdown.run("retire", "spare", "--wait", "-n", HOME)
    assert followed.returncode == 0 and "tenant" not in followed.stdout


def test_kubectl_drain_waits_for_a_build_and_moves_the_rest(cluster, scene, api, stepdown):
    scene.drainable_node()
    scene.build("precious", "spare", cpu="1")
    scene.wait_running("precious")
    webhook = Webhook(cluster, stepdown, f"--namespace={HOME}", "--guard-evictions=1h")
    guard = configuration([webhook.port], cluster.authority.read_bytes()) | {"kind": "ValidatingWebhookConfiguration"}
    [hook] = guard["webhooks"]
    hook["clientConfig"]["url"] = hook["clientConfig"]["url"].replace("/mutate", "/validate-eviction")
    hook["rules"][0]["resources"] = ["pods/eviction"]
    hook["failurePolicy"] = "Ignore"
    del hook["reinvocationPolicy"]
    api.create(guard)
    try:
        eviction = objects.manifest("policy/v1", "Eviction", "precious", "default")
        path = api.path("Pod", "precious/eviction", "default") + "?dryRun=All"
        wait_for(lambda: api.call("POST", path, eviction)[0] == 429, "the guard")
        drain = subprocess.Popen([program("kubectl"), "--kubeconfig", cluster.kubeconfig, "drain", "spare", "--force",
                                  "--timeout=90s"], stderr=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True)
        assert any("protects the running build default/precious until it ends" in line for line in drain.stderr)
        wait_for(lambda: scene.web_nodes() == ["anchor"], "the replica to move")
        scene.kubelet.finish("precious")
        drain.communicate()
        assert (drain.returncode, scene.kubelet.lost) == (0, {})
    finally:
        api.delete("ValidatingWebhookConfiguration", "sizing")


def test_builds_that_others_end_are_counted(scene, api):
    scene.empty_node()
    scene.build("evicted", "spare", cpu="1")
    scene.wait_running("evicted")
    controller = scene.controller()
    passes(controller)
    api.request("POST", api.path("Pod", "evicted/eviction", "default"),
                objects.manifest("policy/v1", "Eviction", "evicted", "default"))
    assert "not by stepdown" in scene.event("BuildDisrupted", "evicted")
    assert controller.metric("stepdown_builds_disrupted_total", cause="evicted") == 1
