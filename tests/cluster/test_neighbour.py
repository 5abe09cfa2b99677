"""stepdown steers, and another autoscaler buys and removes the nodes."""

import pytest
from controller_support import HOME, passes
from pipeline_support import FAST_CLIENT, needs, start_webhook, would_hold

from tools.harness import Neighbour, holding, holds_for, objects, pipelines, wait_for
from tools.harness.neighbour import DISRUPTED, PROTECTION


@pytest.fixture
def steer(cluster, stepdown, scene):
    def start(*flags):
        start_webhook(cluster, stepdown)
        controller = scene.controller("--retire-nodes", "--node-selector=pool=ci", *FAST_CLIENT, *flags)
        wait_for(lambda: would_hold(cluster.api), "anchors to be held")
        return controller
    return start


def placeholders(api):
    return api.items("Pod", HOME, labels="stepdown.dev/placeholder")


def stored(api, name):
    return api.get("Pod", name, "default")


def job(name, **options):
    return objects.build(name, annotations={"stepdown.dev/role": "build"}, **options)


def start_runs(api, *names, cpu="3"):
    for name in names:
        api.create(pipelines.assistant(name, annotations=needs(cpu)))


def test_each_run_gets_a_node_from_the_neighbour_and_no_placeholder_is_left(api, scene, steer):
    with Neighbour(api, cores=4) as neighbour:
        steer()
        start_runs(api, "a", "b", "c")
        for run in "abc":
            api.create(pipelines.task(run, "compile", cpu="3"))
        for run in "abc":
            scene.wait_running(f"{run}-compile")
        wait_for(lambda: not placeholders(api), "the placeholders to go")
        assert len(neighbour.paid_for) == 3


def test_a_placeholder_asks_for_what_its_run_needs_and_preempts_nothing(api, steer):
    steer()
    toleration = {"key": "ci", "operator": "Equal", "value": "yes", "effect": "NoSchedule"}
    api.create(pipelines.assistant("run", annotations=needs("3"), nodeSelector={"pool": "ci"},
                                   tolerations=[toleration]))
    [spec] = [pod["spec"] for pod in wait_for(lambda: placeholders(api), "a placeholder")]
    assert spec["containers"][0]["resources"]["requests"]["cpu"] == "3050m"
    assert (spec["nodeSelector"], spec["priority"], spec["preemptionPolicy"]) == ({"pool": "ci"}, -10, "Never")
    assert toleration in spec["tolerations"]

    api.delete("Pod", "run", "default")
    wait_for(lambda: not placeholders(api), "it to go with its run")


def test_a_run_that_no_node_could_hold_is_let_go_when_the_neighbour_refuses(api, scene, steer):
    with Neighbour(api, cores=4):
        steer()
        start_runs(api, "huge", cpu="64")
        scene.wait_running("huge")
        wait_for(lambda: not placeholders(api), "the placeholder to go")


def test_at_the_neighbours_limit_a_run_waits_for_room_and_says_why(api, scene, steer):
    with Neighbour(api, cores=4, most=1):
        steer()
        start_runs(api, "first")
        scene.wait_running("first")
        start_runs(api, "second")
        wait_for(lambda: "max size reached" in str(stored(api, "second")["status"]["conditions"]), "the reason")
        api.delete("Pod", "first", "default")
        scene.wait_running("second")


def test_no_run_starts_on_a_node_that_the_neighbour_is_removing(api, scene, steer):
    scene.api.create(objects.node("going", labels={"pool": "ci"}, taints=[DISRUPTED]))
    controller = steer()
    api.create(pipelines.assistant("run", annotations=needs("1"), tolerations=[{"key": DISRUPTED["key"],
                                                                                "operator": "Exists"}]))
    [placeholder] = wait_for(lambda: placeholders(api), "a placeholder")
    passes(controller)
    assert holding.is_held(stored(api, "run"))
    assert DISRUPTED["key"] not in str(placeholder["spec"]["tolerations"])


def test_a_build_is_not_drained_even_while_the_controller_is_away(api, scene, steer):
    with Neighbour(api, cores=4, least=1, calm_seconds=1) as neighbour:
        controller = steer()
        controller.kill()
        wait_for(lambda: not would_hold(api), "the offer to lapse")
        api.create(job("large", cpu="3"))
        assert api.create(job("small", cpu="2"))["metadata"]["annotations"][PROTECTION] == "true"
        scene.wait_running("small")
        api.create(job("tiny", cpu="100m", node=stored(api, "large")["spec"]["nodeName"]))
        scene.kubelet.finish("large")
        holds_for(lambda: len(neighbour.paid_for) == 2, "both nodes stay", 3)
        scene.kubelet.finish("tiny")
        wait_for(lambda: len(neighbour.paid_for) == 1, "the empty node to go")
    assert scene.kubelet.lost == {}


def test_untaint_lifts_the_protection_that_would_never_end(api, scene, stepdown, steer, ephemeral_runners):
    scene.node("a", cpu="16")
    controller = steer()
    api.create(job("build", cpu="1"))
    of_arc = {"actions-ephemeral-runner": "True", "actions.github.com/scale-set-name": "linux"}
    api.create(objects.build("unknown", cpu="1", labels=of_arc))
    for name, annotations in {"idle": {}, "busy": {}, "wanted": {PROTECTION: "true"}}.items():
        owner = api.create(objects.manifest("actions.github.com/v1alpha1", "EphemeralRunner", name, "default"))
        api.create(objects.owned(objects.build(name, cpu="1", labels=of_arc, annotations=annotations), owner))
    api.patch("EphemeralRunner", "busy/status", {"status": {"jobRequestId": 7}}, "default")
    controller.kill()

    def protected():
        return {pod["metadata"]["name"] for pod in api.items("Pod", "default")
                if PROTECTION in pod["metadata"]["annotations"]}

    assert protected() == {"build", "unknown", "idle", "busy", "wanted"}
    assert stepdown.run("untaint").returncode == 0
    assert protected() == {"build", "unknown", "busy", "wanted"}


def test_headroom_is_bought_and_gives_way_to_a_build(api, scene, steer):
    with Neighbour(api, cores=4) as neighbour:
        api.create(job("busy", cpu="3500m", node="theirs-1"))
        steer("--headroom=builds=1; cpu=3; selector=pool=ci")
        wait_for(lambda: [pod["spec"].get("nodeName") for pod in placeholders(api)] == ["theirs-2"], "warm room")
        neighbour.boot_seconds = 600
        api.create(job("next", cpu="3"))
        scene.wait_running("next")
        wait_for(lambda: len(neighbour.paid_for) == 3, "the room to be bought again")


def test_headroom_follows_arrivals_outlives_a_restart_and_ends_when_it_is_quiet(api, scene, steer):
    with Neighbour(api, cores=4):
        flags = ("--headroom=auto", "--max-node-provision-time=12s")
        first = steer(*flags)
        api.create(job("build", cpu="3", nodeSelector={"pool": "ci"}))
        wait_for(lambda: [pod["spec"].get("nodeName") for pod in placeholders(api)] == ["theirs-2"], "warm room")
        scene.kubelet.finish("build")
        passes(first, 3)
        first.kill()
        second = scene.controller("--retire-nodes", "--node-selector=pool=ci", *flags)
        passes(second, 3)
        assert [(each["name"], each["wanted"]) for each in second.status()["headroom"]] == [("auto:pool=ci", 1)]
        wait_for(lambda: not placeholders(api), "the room to be given up")


def test_runs_are_not_held_where_placeholders_are_refused(api, scene, steer):
    quota = objects.manifest("v1", "ResourceQuota", "none", HOME, spec={"hard": {"pods": "0"}},
                             status={"hard": {"pods": "0"}, "used": {"pods": "0"}})
    api.create(quota)
    steer()
    start_runs(api, "run")
    wait_for(lambda: not holding.is_held(stored(api, "run")), "the run to be let go")
    assert "quota" in scene.event("FailedToCreatePlaceholder", "stepdown-status")
    wait_for(lambda: not would_hold(api), "holding to stop")
    api.delete("ResourceQuota", "none", HOME)
