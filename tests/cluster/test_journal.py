"""`explain` answers for what has gone."""

import base64
import json
import time
import zlib

from controller_support import HOME, STATUS, passes
from tools.harness import objects, wait_for

JOURNAL = "stepdown.dev/journal"
GITLAB = {"labels": {"job.runner.gitlab.com/pod": "p", "project.runner.gitlab.com/id": "12"},
          "annotations": {"job.runner.gitlab.com/name": "test", "job.runner.gitlab.com/id": "4711",
                          "stepdown.dev/changed-requests": "main cpu 4 to 1"}}


def told(stepdown, *words, saying):
    return wait_for(lambda: saying in (text := stepdown.run("explain", *words).stdout) and text, f"{words}: {saying}")


def end(api, name, **status):
    api.patch("Pod", f"{name}/status", {"status": {"phase": "Failed", **status}}, "default")


def exited(reason, code):
    return [{"name": "main", "image": "i", "imageID": "", "ready": False, "restartCount": 0,
             "state": {"terminated": {"reason": reason, "exitCode": code}}}]


def test_a_build_and_its_node_are_explained_after_both_have_gone_and_the_controller_too(api, scene, stepdown):
    controller = scene.simulated(group={"bootTime": "3s"}, ready=True)
    api.create(objects.build("job", cpu="1", **GITLAB))
    scene.wait_running("job")
    [node] = scene.nodes()
    passes(controller)
    end(api, "job", containerStatuses=exited("OOMKilled", 137))
    assert "its container main was killed for want of memory" in stepdown.run("explain", "pod", "job").stdout
    api.delete("Pod", "job", "default")
    told(stepdown, "node", node, saying="stepdown removed it")
    assert "default/job (gitlab job 12/test, run 4711) waited" in controller.log()

    controller.restart()
    scene.node("later")
    told(stepdown, "node", "later", saying="stepdown removed it")
    controller.kill()

    assert "the cluster had not needed it for " in told(stepdown, "node", node, saying="Its group was ci.")
    story = told(stepdown, "pod", "default/job", saying="killed for want of memory (OOMKilled)")
    for part in ("gitlab job 12/test, run 4711", "boot: a node of the group ci is on its way", "cpu 4 to 1",
                 f"{node} no longer exists"):
        assert part in story
    [pod] = json.loads(stepdown.run("explain", "pod", "job", "-o", "json").stdout)["pods"]
    assert (pod["past"]["ending"], pod["pastNode"]["byStepdown"]) == ("failed", True)
    unknown = stepdown.run("explain", "node", "never")
    assert (unknown.returncode, "there is no node never" in unknown.stderr) == (1, True)


def test_no_journal_is_kept_without_the_status_config_map(api, scene):
    scene.node("a")
    controller = scene.controller("--write-status-configmap=false", ready=True)
    scene.build("job", "a", cpu="1")
    scene.wait_running("job")
    end(api, "job", containerStatuses=exited("OOMKilled", 137))
    passes(controller)
    controller.restart()  # a controller writes what it has left as it stops
    assert api.items("ConfigMap", HOME, labels=JOURNAL) == []


def test_each_way_to_end_is_told_from_the_others(api, scene, stepdown):
    scene.node("a", cpu="16")
    controller = scene.controller(ready=True)
    for name in ("passed", "exited", "pressed", "refused", "cancelled", "drained"):
        scene.build(name, "a", cpu="1")
        scene.wait_running(name)
    api.create(objects.build("hopeless", cpu="500"))
    scene.event("FailedScheduling", "hopeless")
    passes(controller)

    scene.kubelet.finish("passed")
    wait_for(lambda: api.get("Pod", "passed", "default")["status"]["phase"] == "Succeeded")
    assert "it succeeded" in stepdown.run("explain", "pod", "passed").stdout
    end(api, "exited", containerStatuses=exited("Error", 2))
    end(api, "pressed", reason="Evicted", message="The node was low on resource: memory.\x1b[2J")
    end(api, "refused", reason="OutOfcpu")
    api.request("POST", api.path("Pod", "drained/eviction", "default"),
                objects.manifest("policy/v1", "Eviction", "drained", "default"))
    api.delete("Pod", namespace="default")
    api.delete("Node", "a")

    for name, how in {"passed": "no failure was seen", "exited": "its container main exited with 2",
                      "pressed": "low on resource: memory.\\x1b[2J", "refused": "its kubelet ended it (OutOfcpu)",
                      "cancelled": "it was deleted while it ran", "drained": "it was evicted through the API",
                      "hopeless": "never got a node"}.items():
        told(stepdown, "pod", name, saying=how)
    assert "default/drained" in told(stepdown, "node", "a", saying="stepdown did not remove it")


def test_a_pod_that_we_moved_says_so(api, scene, stepdown):
    scene.drainable_node()
    [web] = api.names("Pod", labels="app=web")
    scene.simulated("--scan-interval=1s")

    told(stepdown, "pod", web, saying="stepdown evicted it, because its node was being removed")
    told(stepdown, "node", "spare", saying="its pods had room elsewhere")


def test_a_stored_page_is_read_and_yesterdays_or_a_damaged_one_is_written_over(api, scene, stepdown):
    def store(hour, slot, data):
        api.create(objects.manifest("v1", "ConfigMap", f"{STATUS}-journal-{slot % 25}", HOME, {JOURNAL: str(hour)},
                                    binaryData={"page.json.zlib": base64.b64encode(data).decode()}))

    now = int(time.time()) // 3600
    old = {"nodes": [{"name": "old", "uid": "1", "ended": "2025-01-01T00:00:00Z", "byStepdown": True,
                      "message": "it was empty", "fromALaterRelease": 1}]}
    for hour in now, now + 1:  # the hour may turn
        store(hour - 25, hour, zlib.compress(json.dumps(old).encode()))
    store(now - 1, now - 1, b"damaged")
    assert "at 2025-01-01T00:00:00Z: it was empty" in stepdown.run("explain", "node", "old").stdout

    scene.node("spare")
    scene.simulated()
    told(stepdown, "node", "spare", saying="stepdown removed it")

    pages = [zlib.decompress(base64.b64decode(page["binaryData"]["page.json.zlib"]))
             for page in api.items("ConfigMap", HOME, labels=f"{JOURNAL} in ({now},{now + 1})")]
    assert {node["name"] for page in pages for node in json.loads(page)["nodes"]} == {"spare"}
