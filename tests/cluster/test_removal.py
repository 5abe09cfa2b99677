"""Whatever goes wrong in a removal, no build is lost and no mark is left."""

import pytest

from controller_support import (CORDONED, DELETING, DELETING_NODE, EVICTING, KEEP, LOOKING, MARKING, REMOVAL, RETIRING,
                                UNMARKING, passes)
from interceptor import cut, refuse
from tools.harness import objects, wait_for


def test_a_node_is_drained_and_removed(scene, interceptor):
    scene.drainable_node()

    controller = scene.simulated("--max-grateful-termination-sec=7")

    scene.settles_at("anchor")
    assert '"gracePeriodSeconds":7' in interceptor.seen(EVICTING)[0]
    wait_for(lambda: scene.web_nodes() == ["anchor"], "web to move")
    scene.event("ScaleDown", "spare")
    wait_for(lambda: controller.metric("cluster_autoscaler_scaled_down_nodes_total", reason="underutilized") == 1)


@pytest.mark.parametrize("moment", [dict(pattern=MARKING), dict(pattern=EVICTING), dict(pattern=LOOKING, skip=1)],
                         ids=["after the taint", "after the eviction", "after the second look"])
def test_a_build_that_arrives_in_a_removal_aborts_it(scene, interceptor, moment):
    def arrive():
        interceptor.watches_flow.clear()  # only a list from the API server will show it
        scene.build("latecomer", "spare")

    scene.drainable_node()
    interceptor.on(**moment, after=arrive)

    scene.simulated("--scale-down-unneeded-time=1s")

    assert "default/latecomer" in scene.event("ScaleDownAborted", "spare")
    interceptor.watches_flow.set()
    scene.settles_at("anchor", "spare")


def test_an_aborted_removal_leaves_what_others_put_on_the_node(api, scene, interceptor):
    def meddle():
        taints = api.get("Node", "spare")["spec"].get("taints", [])
        api.patch("Node", "spare", {"spec": {"taints": [*taints, {"key": "theirs", "effect": "NoSchedule"}]}})

    scene.anchor()
    scene.node("spare", unschedulable=True)
    interceptor.on(MARKING, before=meddle)
    interceptor.on(LOOKING, before=lambda: scene.build("latecomer", "spare"))

    scene.simulated()

    scene.event("ScaleDownAborted", "spare")
    wait_for(lambda: scene.taints("spare") == {"theirs"}, "only their taint to be left")
    assert scene.marks() == {("spare", "unschedulable")}


def test_a_budget_that_refuses_keeps_the_node(api, scene, interceptor):
    def tighten():
        api.create(objects.budget("web", minAvailable=1))
        wait_for(lambda: api.get("PodDisruptionBudget", "web", "default")["status"].get("observedGeneration"))

    scene.drainable_node()
    pods = api.names("Pod")
    interceptor.on(LOOKING, before=tighten)

    controller = scene.simulated("--max-pod-eviction-time=1s", "--scale-down-delay-after-failure=1h")

    assert "disruption budget" in scene.event("ScaleDownFailed", "spare")
    scene.settles_at("anchor", "spare")
    assert api.names("Pod") == pods
    wait_for(lambda: [each["reason"] for each in controller.verdict("spare")["blockers"]] == ["NotEnoughPdb"])
    passes(controller, 2)
    assert "cooldownUntil" not in controller.status()


def test_a_pod_that_is_safe_to_evict_still_waits_for_its_budget(api, scene, interceptor):
    scene.drainable_node(annotations={"cluster-autoscaler.kubernetes.io/safe-to-evict": "true"})
    api.create(objects.budget("web", minAvailable=1))

    controller = scene.simulated()

    passes(controller, 15)
    assert controller.verdict("spare")["state"] == "unneeded"
    assert not interceptor.seen(f"{MARKING}|{EVICTING}")
    api.patch("PodDisruptionBudget", "web", {"spec": {"minAvailable": 0}}, "default")
    scene.settles_at("anchor")


def test_no_more_empty_nodes_go_at_once_than_is_allowed(scene):
    for name in "abc":
        scene.node(name)

    controller = scene.simulated("--max-empty-bulk-delete=2", "--node-delete-delay-after-taint=1h")

    wait_for(lambda: controller.metric("cluster_autoscaler_pending_node_deletions") == 2, "two removals")
    passes(controller, 10)
    assert sorted(node["state"] for node in controller.status()["nodes"]) == ["deleting", "deleting", "unneeded"]


def test_a_build_is_given_up_only_with_a_node_that_has_long_been_unready(scene):
    scene.anchor()
    scene.unready_node("dead")
    scene.build("stranded", "dead")
    patient = scene.simulated("--max-node-startup-time=100ms", "--scale-down-unready-time=1h")
    wait_for(lambda: patient.verdict("dead").get("blockers"), "the build to hold its node")
    patient.kill()

    controller = scene.simulated("--max-node-startup-time=100ms", "--scale-down-unready-time=500ms")

    assert "default/stranded" in scene.event("BuildLost", "dead")
    assert scene.nodes() == {"anchor"}
    assert controller.metric("stepdown_builds_lost_total") == 1


def test_a_delete_that_fails_gives_the_node_back(scene):
    scene.empty_node()

    controller = scene.simulated("--scale-down-trial-interval=1h", group={"onDelete": ["fail"]})

    assert "FailedToDelete" in scene.event("ScaleDownFailed", "spare")
    scene.build("next", "spare")
    scene.settles_at("anchor", "spare")
    wait_for(lambda: "cooldownUntil" in controller.status(), "a cooldown")


def test_a_delete_that_hangs_holds_up_nothing_else(api, scene):
    scene.empty_node()
    controller = scene.simulated(group={"onDelete": ["hang"], "hangTime": "1h"})
    controller.wait_until(lambda: DELETING in scene.taints("spare"), "the removal to begin")
    passes(controller, 10)

    api.create(objects.build("waiting", cpu="3"))

    scene.wait_running("waiting")
    assert controller.verdict("spare")["state"] == "deleting"
    assert controller.stop() == 0
    scene.simulated()
    scene.kubelet.finish("waiting")
    scene.settles_at("anchor")


@pytest.mark.parametrize("fault", ["hang", "lose-reply"])
def test_a_delete_without_an_answer_is_seen_through(scene, interceptor, fault):
    scene.empty_node()

    scene.simulated(group={"onDelete": [fault], "hangTime": "200ms"})

    assert "InDoubt" in scene.event("ScaleDownFailed", "spare")
    scene.settles_at("anchor")
    assert len(interceptor.seen(DELETING_NODE)) == 1


def test_a_taint_whose_reply_is_lost_is_taken_off(scene, interceptor):
    def arrive_and_cut():
        scene.build("latecomer", "spare")
        cut()

    scene.empty_node()
    interceptor.on(MARKING, after=arrive_and_cut)

    scene.simulated()

    assert "FailedToMark" in scene.event("ScaleDownFailed", "spare")
    scene.settles_at("anchor", "spare")


def test_no_node_goes_while_its_pods_cannot_be_listed(scene, interceptor):
    scene.empty_node()
    outage = interceptor.on(LOOKING, before=refuse(500), times=float("inf"))

    scene.simulated("--max-pod-eviction-time=500ms")

    scene.event("ScaleDownFailed", "spare")
    assert not interceptor.seen(DELETING_NODE)
    interceptor.lift(outage)
    scene.settles_at("anchor")


def test_the_api_server_goes_away_in_a_removal(cluster, scene, interceptor):
    def arrive_and_vanish():
        scene.build("latecomer", "spare")
        cluster.stop_api_server()

    scene.empty_node()
    vanishing = interceptor.on(MARKING, after=arrive_and_vanish)
    controller = scene.simulated("--max-pod-eviction-time=500ms")
    vanishing.wait()
    controller.wait_until(lambda: "deciding nothing" in controller.log(), "the controller to stand still")

    cluster.start_api_server()

    scene.settles_at("anchor", "spare")
    scene.kubelet.finish("latecomer")
    scene.settles_at("anchor")


STEPS = {"taint": (MARKING, "after"), "look": (LOOKING, "after"), "eviction": (EVICTING, "after"),
         "last look": (DELETING_NODE, "before")}


def killed_after(step, scene):
    pattern, moment = STEPS[step]
    scene.drainable_node()
    rule = scene.interceptor.on(pattern, **{moment: scene.kill_and_cut})
    controller = scene.simulated()
    rule.wait()
    assert {("spare", DELETING), ("spare", CORDONED)} <= scene.marks()
    return controller


@pytest.mark.parametrize("step", STEPS)
def test_a_removal_is_finished_after_a_kill(scene, step):
    killed_after(step, scene).start()

    scene.settles_at("anchor")
    wait_for(lambda: scene.web_nodes() == ["anchor"], "web to move")


@pytest.mark.parametrize("step", STEPS)
def test_a_removal_is_undone_after_a_kill_if_a_build_has_come(scene, step):
    controller = killed_after(step, scene)
    scene.build("latecomer", "spare")

    controller.start()

    scene.settles_at("anchor", "spare")


def test_a_new_removal_does_not_reopen_a_node_that_an_earlier_leader_is_deleting(api, scene, interceptor):
    def mark_as_deleting():
        api.patch("Node", "spare", {"metadata": {"annotations": {REMOVAL: "deleting"}},
                                    "spec": {"taints": [{"key": DELETING, "value": "1", "effect": "NoSchedule"}]}})
        scene.build("latecomer", "spare")

    scene.empty_node()
    marking = interceptor.on(MARKING, before=mark_as_deleting)
    controller = scene.simulated()
    marking.wait()
    passes(controller, 10)

    assert DELETING in scene.taints("spare")
    assert api.get("Node", "spare")["metadata"]["annotations"][REMOVAL] == "deleting"
    scene.kubelet.finish("latecomer")
    scene.settles_at("anchor")


def test_a_removal_is_undone_after_a_kill_while_it_was_being_undone(scene, interceptor):
    scene.empty_node()
    interceptor.on(MARKING, after=lambda: scene.build("latecomer", "spare"))
    unmarking = interceptor.on(UNMARKING, before=scene.kill_and_cut)
    controller = scene.simulated()
    unmarking.wait()
    assert ("spare", DELETING) in scene.marks()

    controller.start()

    scene.settles_at("anchor", "spare")


def test_sigterm_gives_back_a_node_that_is_being_removed(scene, interceptor):
    scene.empty_node()
    marking = interceptor.on(MARKING)
    controller = scene.simulated("--node-delete-delay-after-taint=1h")
    marking.wait()

    assert controller.stop() == 0

    assert not scene.marks() & {("spare", DELETING), ("spare", CORDONED), ("spare", "unschedulable")}


def test_a_node_can_be_kept_at_the_last_moment(api, scene, interceptor):
    scene.empty_node()
    interceptor.on(MARKING, after=lambda: api.patch("Node", "spare", {"metadata": {"annotations": KEEP}}))

    scene.simulated()

    assert "scale-down-disabled" in scene.event("ScaleDownAborted", "spare")
    scene.settles_at("anchor", "spare")


def test_a_node_whose_clock_is_slow_keeps_its_build(api, scene):
    scene.anchor()
    scene.node("slow")
    scene.build("work", "slow")
    controller = scene.simulated()
    passes(controller)
    condition = {"type": "Ready", "status": "False", "lastTransitionTime": "2020-01-01T00:00:00Z"}
    api.request("PATCH", "/api/v1/nodes/slow/status", {"status": {"conditions": [condition]}}, "merge-patch+json")
    wait_for(lambda: controller.metric("cluster_autoscaler_nodes_count", state="ready") == 1, "it to be seen unready")
    passes(controller, 10)
    assert [each["reason"] for each in controller.verdict("slow")["blockers"]] == ["RunningBuild"]
    assert DELETING not in scene.taints("slow")


def test_a_build_that_is_nominated_to_the_node_aborts_its_removal(api, scene, interceptor):
    def nominate():
        interceptor.watches_flow.clear()  # only a list from the API server will show it
        api.create(objects.build("binding", schedulerName="slow-binder"))
        api.request("PATCH", "/api/v1/namespaces/default/pods/binding/status",
                    {"status": {"nominatedNodeName": "spare"}}, "merge-patch+json")

    scene.empty_node()
    interceptor.on(MARKING, after=nominate)
    scene.simulated("--retire-nodes=false")
    assert "default/binding" in scene.event("ScaleDownAborted", "spare")
    interceptor.watches_flow.set()
    scene.settles_at("anchor", "spare")


def test_a_node_lingers_after_its_last_build(scene):
    scene.anchor()
    scene.node("spare")
    scene.build("work", "spare", cpu="500m")
    controller = scene.simulated("--scale-down-linger-time=1h")
    wait_for(lambda: RETIRING in scene.taints("spare"), "the node to retire")
    scene.kubelet.finish("work")
    wait_for(lambda: controller.verdict("spare")["state"] == "unneeded", "the node to empty")
    passes(controller, 10)
    assert controller.verdict("spare")["state"] == "unneeded"


def test_a_node_whose_group_is_dropped_in_a_removal_is_given_back(scene, interceptor):
    scene.empty_node()
    marking = interceptor.on(MARKING)
    controller = scene.simulated("--node-delete-delay-after-taint=1h", "--retire-nodes=false")
    marking.wait()
    controller.kill()
    scene.simulated(names=["other"])
    scene.settles_at("anchor", "spare")


def test_untaint_reopens_a_node_that_the_cloud_may_be_deleting_only_by_force(scene, stepdown):
    killed_after("last look", scene)
    assert "Leaving spare closed" in stepdown.run("untaint", "--all").stdout
    assert DELETING in scene.taints("spare")
    stepdown.run("untaint", "--all", "--force")
    assert scene.marks() == set()
