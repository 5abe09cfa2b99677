"""Pending builds get their nodes, once, whatever the provider does."""

import pytest

from controller_support import HOME, STATUS, passes
from tools.harness import objects, wait_for

SHORT_BACKOFF = ["--initial-node-group-backoff-duration=500ms", "--max-node-group-backoff-duration=1s"]


def nodes_bought(scene):
    return len(scene.interceptor.seen(r"^POST /api/v1/nodes "))


def run_to_the_end(scene, *builds):
    for build in builds:
        scene.wait_running(build)
    for build in builds:
        scene.kubelet.finish(build)
    scene.settles_at()


def test_a_group_grows_from_zero_and_returns_to_it(api, scene):
    controller = scene.simulated("--scale-down-unneeded-time=2s", group={"max": 2, "bootTime": "1s"}, ready=True)
    for name in ("a", "b"):
        api.create(objects.build(name, cpu="3"))
    api.create(objects.build("too-large", cpu="5"))

    assert scene.event("TriggeredScaleUp", "a").startswith("pod triggered scale-up: [{ci ")
    assert scene.event("NotTriggerScaleUp", "too-large").startswith("pod didn't trigger scale-up: ")
    run_to_the_end(scene, "a", "b")
    assert nodes_bought(scene) == controller.metric("cluster_autoscaler_scaled_up_nodes_total") == 2


@pytest.mark.parametrize("fault, reason", [("fail", "FailedToScaleUpGroup"), ("hang", "NoAnswerFromProvider"),
                                           ("lose-reply", "NoAnswerFromProvider")])
def test_a_resize_that_goes_wrong_still_buys_one_node(api, scene, fault, reason):
    api.create(objects.build("build", cpu="3"))

    scene.simulated(*SHORT_BACKOFF, "--scale-down-unneeded-time=2s", group={"onResize": [fault], "hangTime": "500ms"})

    scene.event(reason, STATUS)
    run_to_the_end(scene, "build")
    assert nodes_bought(scene) == 1


@pytest.mark.parametrize("fault, reason", [("never-register", "ScaleUpTimedOut"), ("fail", "ScaleUpFailed")])
def test_an_instance_that_never_becomes_a_node_is_replaced(api, scene, fault, reason):
    api.create(objects.build("build", cpu="3"))

    controller = scene.simulated(*SHORT_BACKOFF, "--max-node-provision-time=2s", "--scale-down-unneeded-time=2s",
                                 group={"max": 1, "onLaunch": [fault]})

    scene.event(reason, STATUS)
    scene.event("DeleteUnregistered", STATUS)
    wait_for(lambda: controller.metric("cluster_autoscaler_failed_scale_ups_total") > 0, "the failure to be counted")
    run_to_the_end(scene, "build")
    wait_for(lambda: controller.status()["groups"][0]["target"] == 0, "the group to be empty")


def test_a_group_that_has_failed_is_backed_off_and_another_is_tried(api, scene):
    api.create(objects.build("build", cpu="3"))

    controller = scene.simulated("--emit-per-nodegroup-metrics", names=["a", "b"], group={"onResize": ["fail"]})

    wait_for(lambda: controller.metric("cluster_autoscaler_node_group_backoff_status") == 2, "both to be backed off")
    assert "2 in backoff after failed scale-up" in scene.event("NotTriggerScaleUp", "build")
    assert controller.metric("cluster_autoscaler_node_group_max_count", node_group="b") == 10
    assert scene.nodes() == set()


def test_a_restart_finds_the_simulated_nodes_again(scene):
    controller = scene.simulated(group={"min": 2})
    nodes = wait_for(lambda: len(names := scene.nodes()) == 2 and names, "the group to reach its minimum")

    controller.restart()

    passes(controller)
    scene.settles_at(*nodes)
    assert controller.status()["groups"][0]["target"] == 2


def test_a_node_that_is_still_starting_is_neither_bought_again_nor_called_unneeded(api, scene):
    scene.unready_node("booting")
    api.create(objects.build("build", cpu="3"))

    controller = scene.simulated("--scale-down-unready-time=0s")

    wait_for(lambda: controller.metric("cluster_autoscaler_unschedulable_pods_count", type="unschedulable") == 1)
    passes(controller, 10)
    assert controller.verdict("booting")["reason"] == "NotStarted"
    scene.settles_at("booting")


def test_the_priority_expander_follows_its_config_map(api, scene):
    name = "cluster-autoscaler-priority-expander"
    api.create(objects.manifest("v1", "ConfigMap", name, HOME, data={"priorities": "50: [spot]\n10: ['.*']"}))
    scene.simulated("--expander=priority", "--scale-down-unneeded-time=1h", names=["dear", "spot", "other"])

    api.create(objects.build("first", cpu="3"))
    assert "{spot 0->1" in scene.event("TriggeredScaleUp", "first")

    api.patch("ConfigMap", name, {"data": {"priorities": "50: ['(']"}}, HOME)
    scene.event("PriorityConfigMapInvalid", name)


def test_a_waiting_pod_does_not_sit_out_the_scan_interval(api, scene):
    controller = scene.simulated("--scan-interval=70s")
    controller.wait_until(lambda: controller.metric("stepdown_leader"), "a pass as the leader")

    api.create(objects.build("build", cpu="3"))

    scene.wait_running("build")


def test_the_cooldown_after_a_scale_up_holds_until_a_restart(api, scene):
    api.create(objects.build("build", cpu="3", seconds=0))
    controller = scene.simulated("--scale-down-delay=1h")
    wait_for(lambda: api.get("Pod", "build", "default")["status"]["phase"] == "Succeeded", "the build to end")
    passes(controller, 15)
    assert [node["state"] for node in controller.status()["nodes"]] == ["unneeded"]

    controller.restart()

    scene.settles_at()
