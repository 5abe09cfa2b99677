"""Room for runs, under the real scheduler. The tests play Tekton's part."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from controller_support import HOME, passes
from pipeline_support import (MILLICORES, OFFER, booked_millicores, install_profiles, run_pipeline, start_webhook,
                              would_book)

from tools.harness import Mirror, objects, pipelines, wait_for
from tools.harness.custom_resources import define

CHART = Path(__file__).parents[2] / "helm/stepdown"
FAST_CLIENT = ["--kube-client-qps=100", "--kube-client-burst=100"]


def node_of(api, pod):
    return api.get("Pod", pod, "default")["spec"].get("nodeName")


def advertising(api):
    return [node for node in api.items("Node") if MILLICORES in node["status"]["allocatable"]]


@pytest.fixture
def booking(cluster, stepdown, scene):
    """Starts both servers, with a group of one to `most` nodes of 4 cores. Gives the controller."""
    def start(most=9):
        start_webhook(cluster, stepdown)
        controller = scene.simulated(*FAST_CLIENT, group={"min": 1, "max": most})
        wait_for(lambda: advertising(cluster.api) and would_book(cluster.api), "anchors to book")
        return controller

    return start


def test_new_builds_fill_a_busy_node_where_the_scheduler_would_spread_them(scene, api, booking):
    booking()
    stays = {"cluster-autoscaler.kubernetes.io/scale-down-disabled": "true"}
    api.create(objects.node("roomy", annotations=stays))
    api.create(objects.pod("probe", nodeSelector={"kubernetes.io/hostname": "roomy"}))
    scene.wait_running("probe")  # so the scheduler has seen the new node lose its not-ready taint
    [busy] = api.names("Node") - {"roomy"}
    api.create(objects.build("first", cpu="2", node=busy))

    def a_job(name):
        return objects.build(name, cpu="1", annotations={"stepdown.dev/job": "unit"})

    trial = api.path("Pod", namespace="default") + "?dryRun=All"
    wait_for(lambda: "affinity" in api.request("POST", trial, a_job("trial"))["spec"], "builds to prefer a node")
    api.create(objects.pod("service", cpu="1"))
    scene.wait_running("service")
    api.create(a_job("second"))
    scene.wait_running("second")
    assert (node_of(api, "service"), node_of(api, "second")) == ("roomy", busy)


def test_a_burst_of_pipelines_spreads_over_new_nodes_which_then_go(scene, api, booking):
    booking()
    runs = [f"run-{index}" for index in range(4)]
    for run in runs:
        api.create(pipelines.assistant(run, annotations={"stepdown.dev/run-cpu": "3"}))
        api.create(pipelines.task(run, "test", cpu="3"))
    for run in runs:
        scene.wait_running(f"{run}-test")
    assert len({node_of(api, run) for run in runs}) == 4

    for run in runs:
        scene.kubelet.finish(f"{run}-test")
        api.delete("Pod", run, "default")
    wait_for(lambda: len(scene.nodes()) == 1, "the pool to shrink")
    assert scene.kubelet.lost == {}


def test_an_assistant_books_what_its_pipeline_run_will_request(api, booking):
    for kind in ("PipelineRun", "Task"):
        define(api, "tekton.dev", kind, "v1")
    step = {"name": "compile", "computeResources": {"requests": {"cpu": "2500m", "memory": "1Gi"}}}
    api.create(objects.manifest("tekton.dev/v1", "Task", "compile", "default", spec={"steps": [step]}))
    api.create(objects.manifest("tekton.dev/v1", "PipelineRun", "by-spec", "default", spec={
        "pipelineSpec": {"tasks": [{"name": "first", "taskRef": {"name": "compile"}}]}}))
    booking()
    wait_for(lambda: would_book(api, pipelines.assistant("by-spec")) == 2550, "the task and the assistant")

    assert would_book(api, pipelines.assistant("typo", annotations={"stepdown.dev/run-cpu": "two"})) == 0
    assert "stepdown.dev/run-cpu is" in api.warnings[0]


def test_a_kind_of_run_is_learned_and_outlives_both_servers(cluster, stepdown, api, booking):
    install_profiles(cluster, CHART)
    try:
        booking()
        pods = Mirror(api, "Pod")
        run_pipeline(api, pods, "first", tasks=1, cpu="3")
        pods.close()
        wait_for(lambda: any(run["ended"] for profile in api.items("Profile") for run in profile["spec"]["runs"]),
                 "the run to be stored")
        for server in stepdown.servers:
            server.restart()
        wait_for(lambda: would_book(api) == 3050, "the next run to book what the last one took")
    finally:
        api.delete("CustomResourceDefinition", "profiles.stepdown.dev")
        wait_for(lambda: not api.find("CustomResourceDefinition", "profiles.stepdown.dev"), "the CRD to go")


@pytest.mark.parametrize("how", ["pause", "untaint"])
def test_no_anchor_is_left_waiting_for_room_that_nobody_provides(scene, api, stepdown, booking, how):
    controller = booking(most=1)
    for run in ("placed", "waiting"):
        assert booked_millicores(api.create(pipelines.assistant(run, annotations={"stepdown.dev/run-cpu": "3"})))
        scene.wait_running("placed")
    passes(controller, 10)
    assert not node_of(api, "waiting")

    try:
        if how == "pause":
            api.patch("Namespace", HOME, {"metadata": {"annotations": {"stepdown.dev/paused": "true"}}})
        else:
            controller.kill()
            assert "unlimited room" in stepdown.run("untaint").stdout
        scene.wait_running("waiting")
        assert would_book(api) == 0
        assert not api.find("Lease", OFFER, HOME)
        if how == "untaint":
            assert stepdown.run("untaint").returncode == 0
        wait_for(lambda: not advertising(api), "the nodes to be as before")
    finally:
        api.patch("Namespace", HOME, {"metadata": {"annotations": None}})


def test_anchors_stop_booking_when_the_controller_is_down(api, booking):
    booking().kill()
    wait_for(lambda: would_book(api) == 0, "the offer to lapse")


def test_without_the_webhook_tasks_that_queue_buy_nodes_for_the_runs_to_come(scene, api):
    scene.simulated(*FAST_CLIENT, group={"min": 1, "max": 9})
    wait_for(lambda: advertising(api), "the first node")
    pods = Mirror(api, "Pod")
    with ThreadPoolExecutor() as pool:
        runs = [pool.submit(run_pipeline, api, pods, f"run-{index}", 1, "3") for index in range(3)]
        wait_for(lambda: len(scene.nodes()) >= 3, "more nodes")
    pods.close()
    assert all(run.result() for run in runs) and scene.kubelet.lost == {}
