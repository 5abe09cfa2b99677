"""Pipelines under the real scheduler. Steering packs affinity assistants together, yet their tasks must not queue."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

from tools.harness import Mirror, objects, wait_for

NODES, PIPELINES, TASKS = 5, 15, 3
TASK_SECONDS, ARRIVAL_GAP = 1.5, 0.8


def on_one_host(labels):
    return {"labelSelector": {"matchLabels": labels}, "topologyKey": "kubernetes.io/hostname"}


def run_pipeline(api, pods, name):
    """As Tekton runs one that shares a workspace. Returns the seconds that its tasks waited for their node."""
    component = {"app.kubernetes.io/component": "affinity-assistant"}
    labels = {**component, "app.kubernetes.io/instance": name}
    apart = {"preferredDuringSchedulingIgnoredDuringExecution": [
        {"weight": 100, "podAffinityTerm": on_one_host(component)}]}
    beside = {"requiredDuringSchedulingIgnoredDuringExecution": [on_one_host(labels)]}

    def seen(pod, condition):
        wait_for(lambda: any(each["metadata"]["name"] == pod and condition(each) for each in pods.items()), pod, 180)
        return time.monotonic()

    api.create(objects.pod(name, cpu="50m", labels=labels, affinity={"podAntiAffinity": apart}))
    waited = 0
    for task in (f"{name}-task-{index}" for index in range(TASKS)):
        created = time.monotonic()
        api.create(objects.build(task, cpu="2", seconds=TASK_SECONDS, affinity={"podAffinity": beside}))
        waited += seen(task, lambda pod: "nodeName" in pod["spec"]) - created
        seen(task, lambda pod: pod["status"]["phase"] == "Succeeded")
    api.delete("Pod", name, "default")
    return waited


def total_wait(cluster, kubelet, stepdown, retire):
    api = cluster.api
    stragglers = [f"straggler-{index}" for index in range(NODES)]
    for index, straggler in enumerate(stragglers):
        api.create(objects.node(f"ci-{retire}-{index}", labels={"stepdown.dev/simulated-group": "ci"}))
        api.create(objects.build(straggler, cpu="500m", node=f"ci-{retire}-{index}"))
    config = cluster.folder / "pipeline-groups.json"
    config.write_text(json.dumps({"groups": [{"name": "ci", "cpu": 4, "memory": "16Gi", "max": NODES}]}))
    controller = stepdown.serve("controller", "--cloud-provider=simulated", f"--cloud-config={config}",
                                f"--namespace={cluster.namespace('stepdown')}", "--leader-elect=false",
                                "--scan-interval=100ms", f"--retire-nodes={retire}")

    def at_rest():
        tainted = [node for node in api.items("Node") if objects.taint_keys(node)]
        return len(tainted) == (NODES - 1 if retire == "true" else 0)

    wait_for(at_rest, "all nodes but one to retire, or none")
    pods = Mirror(api, "Pod")
    with ThreadPoolExecutor(PIPELINES) as pool:
        runs = []
        for index in range(PIPELINES):
            runs.append(pool.submit(run_pipeline, api, pods, f"pipeline-{index}"))
            time.sleep(ARRIVAL_GAP)
        waited = sum(run.result() for run in runs)
    pods.close()

    wait_for(at_rest, "the nodes to retire again")
    for straggler in stragglers:
        kubelet.finish(straggler)
    wait_for(lambda: not api.items("Pod", fields="status.phase!=Succeeded"), "every build to end")
    controller.kill()
    cluster.clear()
    return waited


def test_pipelines_finish_and_wait_little_longer_with_retiring(cluster, kubelet, stepdown):
    without = total_wait(cluster, kubelet, stepdown, "false")
    with_retiring = total_wait(cluster, kubelet, stepdown, "true")
    print(f"tasks waited {without:.1f} s in all without retiring, and {with_retiring:.1f} s with it")
    assert kubelet.lost == {}
    assert with_retiring <= 1.2 * without
