"""What an operator can learn of a running controller: who waits and why, and what it makes of each node."""

import json
import re

import pytest

from controller_support import HOME, RETIRING, STATUS, passes
from tools.harness import objects, wait_for


def lines(done):
    assert done.returncode == 0, done.stderr
    return [" ".join(line.split()) for line in done.stdout.splitlines()]


def overview(stepdown):
    return json.loads(stepdown.run("status", "-o", "json").stdout or "{}")


def wait_for_causes(stepdown, *causes):
    wait_for(lambda: [wait["cause"] for wait in overview(stepdown).get("waiting", [])] == list(causes), str(causes))


def test_a_node_on_order_is_told_from_a_full_group(api, scene, stepdown):
    controller = scene.simulated(group={"max": 1, "bootTime": "1h"})
    for name in ("a", "b"):
        api.create(objects.build(name, cpu="3"))
        scene.event("FailedScheduling", name)
    wait_for_causes(stepdown, "boot", "group_full")
    passes(controller, 2)  # the pass that buys a node does not count it as coming yet

    status = lines(stepdown.run("status"))
    first, second = (lines(stepdown.run("explain", *words)) for words in (["pod/a"], ["pod", "b", "-n", "default"]))

    assert status[0].startswith(f"The controller in the namespace {HOME} is scaling")
    assert "ci 0 1 0 1 full" in status
    assert re.fullmatch(r"default/b \S+ group_full the group ci is at its maximum of 1", status[-1])
    assert re.fullmatch(r"It has waited \S+: a node of the group ci is on its way.", first[1])
    assert re.fullmatch(r"It has waited \S+: the group ci is at its maximum of 1.", second[1])
    assert second[-1].startswith("group_full raise the group's maximum")
    assert controller.metric("stepdown_waiting_builds", group="ci", cause="group_full") == 1
    assert controller.metric("stepdown_longest_wait_seconds", cause="boot") > 0


def test_a_back_off_is_known_to_explain(api, scene, stepdown):
    api.create(objects.build("build", cpu="3"))
    scene.simulated(group={"onResize": ["fail"]})
    wait_for_causes(stepdown, "backoff")

    [pod] = json.loads(stepdown.run("explain", "pod", "default/build", "-o", "json").stdout)["pods"]

    assert (pod["waiting"]["cause"], pod["waiting"]["group"]) == ("backoff", "ci")
    assert any(line.startswith("ci 0 0 0 10 backed off, to be tried in ") for line in lines(stepdown.run("status")))


def test_a_long_wait_is_measured_and_its_story_is_logged(api, scene, tmp_path):
    prices = tmp_path / "prices.yaml"
    prices.write_text("{cpu: 0.03, memory: 0.004, groups: {ci: 3600}}")
    controller = scene.simulated(f"--price-table={prices}", group={"bootTime": "4s"}, ready=True)

    api.create(objects.build("build", cpu="3"))

    story = r"default/build waited \S+ for ci-\w+ \(.*\ds boot: a node of the group ci is on its way"
    controller.wait_until(lambda: re.search(story, controller.log()), "the story")
    passes(controller)
    assert controller.metric("stepdown_build_wait_seconds_count", group="ci", cause="boot") == 1
    assert controller.metric("stepdown_build_wait_seconds_count") == 1
    assert 3 <= controller.metric("stepdown_build_wait_seconds_sum") < 30
    cost, seconds = (controller.metric(f"stepdown_node_{name}_total", group="ci") for name in ("cost", "seconds"))
    assert 0 < cost == pytest.approx(seconds, abs=2)


def test_explain_takes_the_flags_of_the_controller_unless_given_others(scene, stepdown):
    scene.anchor()
    scene.node("busy")
    scene.build("small", "busy", cpu="500m")
    scene.simulated("--scale-down-unneeded-time=1h")
    wait_for(lambda: RETIRING in scene.taints("busy") and overview(stepdown).get("spareNodes"), "busy to retire")

    def first_line(*flags):
        return lines(stepdown.run("explain", "node/busy", *flags))[0]

    assert first_line().startswith("busy is retiring")
    assert "Its group is ci." in lines(stepdown.run("explain", "node/busy"))
    assert f"the controller in the namespace {HOME}" in stepdown.run("plan").stderr
    assert first_line("--retire-nodes=false").startswith("busy is unremovable")
    assert first_line("--controller-flags=false").startswith("busy is unremovable")
    assert any(line.startswith("busy ci retiring") for line in lines(stepdown.run("status")))


def change_overview(api, **fields):
    stored = json.loads(api.get("ConfigMap", STATUS, HOME)["data"]["overview.json"])
    api.patch("ConfigMap", STATUS, {"data": {"overview.json": json.dumps({**stored, **fields})}}, HOME)


def test_only_a_live_controller_is_followed_and_only_in_what_decides(api, scene, stepdown):
    assert "found no controller in any namespace" in stepdown.run("status").stderr
    controller = scene.simulated()
    wait_for(lambda: overview(stepdown), "an overview")
    controller.kill()

    change_overview(api, flags=["--price-table=/no/such/file", "--from-a-later-release=1"])
    planned = stepdown.run("plan")
    assert planned.returncode == 0
    assert re.findall(r"passed over the controller's (--[\w-]+)", planned.stderr) == [
        "--price-table", "--from-a-later-release"]

    change_overview(api, time="2020-01-01T00:00:00Z")
    status = stepdown.run("status")
    assert (status.returncode, "has been silent" in status.stderr) == (1, True)
    assert "has been silent" in stepdown.run("plan").stderr


def test_of_two_controllers_one_must_be_named(cluster, scene, stepdown):
    cluster.namespace("trial")
    scene.simulated()
    scene.controller("--namespace=trial")

    wait_for(lambda: "stepdown and trial; name one" in stepdown.run("status").stderr, "both to be found")

    assert "trial is observing" in stepdown.run("status", "-n", "trial").stdout
