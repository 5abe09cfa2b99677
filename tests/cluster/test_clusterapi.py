"""The Cluster API provider. The first Machine by name always holds a build: it is what a stray decrement would end."""

import re
from pathlib import Path

import pytest
import yaml

from controller_support import DELETING, STATUS, passes
from fake_cluster_api import CAPACITY, INFRASTRUCTURE, MARK, NAMESPACE, FakeClusterApi
from interceptor import cut, refuse
from tools.harness import ControlPlane, objects, wait_for

MARKING_MACHINE = r"^PATCH \S+/machines/"
SCALING = r"^PATCH \S+/scale "
SIZED = {CAPACITY + "cpu": "4", CAPACITY + "memory": "16Gi"}
DOCS = Path(__file__).parents[2] / "docs/providers/clusterapi.md"


@pytest.fixture
def capi(api):
    with FakeClusterApi(api) as fake:
        yield fake


def start(scene, *flags, **options):
    return scene.controller("--cloud-provider=clusterapi", "--retire-nodes=false", *flags, **options)


def one_busy_one_empty(scene, capi, kind="MachineDeployment", **machine):
    capi.add("ci", 2, kind, **machine)
    scene.build("long-build", "ci-1")


def is_kept_untouched(controller, interceptor, words):
    """The empty node is refused beforehand, with a reason, and is not drained to find that out."""
    wait_for(lambda: words in str(controller.verdict("ci-2")), f"ci-2 to be kept because {words}")
    passes(controller, 10)
    assert not interceptor.seen(f"{SCALING}|{MARKING_MACHINE}|^PATCH .*{DELETING}")


def ends_with(scene, capi, *nodes, kind="MachineDeployment"):
    scene.settles_at(*nodes)
    wait_for(lambda: not capi.marked(), "no Machine to be marked")
    assert capi.replicas("ci", kind) == len(nodes)


@pytest.mark.parametrize("kind", ["MachineDeployment", "MachineSet", "MachinePool"])
def test_each_kind_shrinks_by_the_right_machine_and_grows(api, scene, capi, kind):
    one_busy_one_empty(scene, capi, kind)
    controller = start(scene, "--scale-down-delay=1h")

    ends_with(scene, capi, "ci-1", kind=kind)
    api.create(objects.build("next", cpu="3"))

    scene.wait_running("next")
    ends_with(scene, capi, "ci-1", "ci-3", kind=kind)
    assert [group["name"] for group in controller.status()["groups"]] == [f"{kind}/default/ci"]


def test_groups_grow_from_zero_by_their_annotations_or_their_template(api, scene, capi):
    api.create(objects.manifest(f"{INFRASTRUCTURE}/v1beta2", "FakeMachineTemplate", "large", NAMESPACE,
                                status={"capacity": {"cpu": "4", "memory": "16Gi"}}))
    capi.add("stated", 0, annotations={**SIZED, CAPACITY + "labels": "pool=stated"})
    capi.add("templated", 0, annotations={CAPACITY + "labels": "pool=templated"},
             infrastructureRef={"apiGroup": INFRASTRUCTURE, "kind": "FakeMachineTemplate", "name": "large"})
    api.create(objects.manifest(f"{INFRASTRUCTURE}/v1alpha1", "OlderMachineTemplate", "large", NAMESPACE,
                                status={"capacity": {"cpu": "4", "memory": "16Gi"}}))
    capi.add("older", 0, annotations={CAPACITY + "labels": "pool=older"},
             infrastructureRef={"apiGroup": INFRASTRUCTURE, "kind": "OlderMachineTemplate", "name": "large"})
    capi.add("unsized", 0)
    capi.add("mistyped", 0, bounds=(0, "many"))
    for pool in ("stated", "templated", "older"):
        api.create(objects.build(pool, nodeSelector={"pool": pool}))

    controller = start(scene, "--scale-down-unneeded-time=1h")

    scene.settles_at("stated-1", "templated-1", "older-1")
    assert "MachineDeployment/default/unsized may not be able to grow from zero" in controller.log()
    assert re.search('mistyped: .*max-size is not a whole number.*"many"', controller.log())


def test_a_machine_that_fails_to_launch_is_replaced(api, scene, capi):
    capi.add("ci", 1)
    scene.build("long-build", "ci-1")
    capi.failing.add("ci-2")
    api.create(objects.build("next", cpu="3"))

    start(scene, "--initial-node-group-backoff-duration=500ms", "--scale-down-unneeded-time=1h")

    assert "out of quota" in scene.event("ScaleUpFailed", STATUS)
    scene.wait_running("next")
    ends_with(scene, capi, "ci-1", "ci-3")


def test_groups_of_several_clusters_are_left_alone_until_one_is_chosen(scene, capi, interceptor):
    one_busy_one_empty(scene, capi)
    capi.add("other", 1, cluster="other")
    undecided = start(scene)
    undecided.wait_until(lambda: "several clusters (default/ci, default/other)" in undecided.log(), "the warning")
    assert undecided.get("/readyz")[0] != 200
    undecided.kill()

    start(scene, "--node-group-auto-discovery=clusterapi:clusterName=ci")

    scene.settles_at("ci-1", "other-1")


def test_a_separate_management_cluster_needs_only_the_documented_rights(api, scene):
    rules = yaml.safe_load(DOCS.read_text().split("## Rights")[1].split("```")[1].removeprefix("yaml"))
    rbac = "rbac.authorization.k8s.io"
    with ControlPlane() as management, FakeClusterApi(management.api, workload=api) as capi:
        management.api.create(objects.manifest("v1", "ServiceAccount", "stepdown", NAMESPACE))
        management.api.create(objects.manifest(f"{rbac}/v1", "Role", "stepdown", NAMESPACE, rules=rules))
        management.api.create(objects.manifest(f"{rbac}/v1", "RoleBinding", "stepdown", NAMESPACE,
                                               roleRef={"apiGroup": rbac, "kind": "Role", "name": "stepdown"},
                                               subjects=[{"kind": "ServiceAccount", "name": "stepdown"}]))
        kubeconfig = management.write_kubeconfig({"token": management.token("stepdown", NAMESPACE)})
        one_busy_one_empty(scene, capi)
        capi.add_cluster()

        controller = start(scene, f"--cloud-config={kubeconfig}", "--scale-down-delay-after-add=1h",
                           f"--node-group-auto-discovery=clusterapi:namespace={NAMESPACE}")

        ends_with(scene, capi, "ci-1")
        api.create(objects.build("next", cpu="3"))
        scene.wait_running("next")
        ends_with(scene, capi, "ci-1", "ci-3")
        assert not re.search("forbidden|cannot get the Cluster", controller.log())


def test_a_mark_left_by_a_crash_does_not_divert_the_next_decrement(scene, capi, interceptor):
    one_busy_one_empty(scene, capi)
    marking = interceptor.on(MARKING_MACHINE, after=scene.kill_and_cut)
    controller = start(scene)
    marking.wait()
    assert (capi.marked(), capi.replicas("ci")) == ({"ci-2"}, 2)
    scene.build("latecomer", "ci-2")
    capi.scale("ci", 3)

    controller.start()

    wait_for(lambda: capi.removed, "the new, empty machine to go")
    assert (capi.removed, capi.marked(), capi.replicas("ci")) == (["ci-3"], set(), 2)
    assert scene.nodes() == {"ci-1", "ci-2"} and not scene.kubelet.lost


def test_a_crash_after_the_decrement_leads_to_no_second_one(scene, capi, interceptor):
    one_busy_one_empty(scene, capi)
    scaling = interceptor.on(SCALING, after=scene.kill_and_cut)
    with capi.turn:
        controller = start(scene)
        scaling.wait()

        controller.start()

        passes(controller, 20)
        assert (capi.marked(), capi.replicas("ci")) == ({"ci-2"}, 1)
        assert DELETING in scene.taints("ci-2")
    ends_with(scene, capi, "ci-1")


@pytest.mark.parametrize("fault", [dict(after=cut), dict(before=cut), dict(after=refuse(504))],
                         ids=["reply lost", "request lost", "timed out yet done"])
def test_a_decrement_in_doubt_takes_effect_once(scene, capi, interceptor, fault):
    one_busy_one_empty(scene, capi)
    interceptor.on(SCALING, **fault)
    with capi.turn:
        controller = start(scene)
        wait_for(lambda: controller.metric("stepdown_removals_total", result="removed") == 1, "the removal to end")
        assert (capi.marked(), capi.replicas("ci")) == ({"ci-2"}, 1)
    ends_with(scene, capi, "ci-1")


def test_an_increment_whose_reply_is_lost_takes_effect_once(api, scene, capi, interceptor):
    capi.add("ci", 0, annotations=SIZED)
    api.create(objects.build("build", cpu="3"))
    interceptor.on(SCALING, after=cut)

    controller = start(scene, "--scale-down-unneeded-time=1h")

    scene.wait_running("build")
    passes(controller)
    ends_with(scene, capi, "ci-1")
    assert len(interceptor.seen(SCALING)) == 1


def test_a_decrement_that_is_refused_leaves_no_mark(scene, capi, interceptor):
    one_busy_one_empty(scene, capi)
    interceptor.on(SCALING, before=refuse(403))

    start(scene, "--scale-down-delay-after-failure=1h")

    assert "HTTP 403" in scene.event("ScaleDownFailed", "ci-2")
    scene.build("next", "ci-2")
    ends_with(scene, capi, "ci-1", "ci-2")


def test_someone_elses_change_of_replicas_is_not_overwritten(scene, capi, interceptor):
    def grow():
        capi.scale("ci", 3)
        scene.build("theirs", "ci-3")

    one_busy_one_empty(scene, capi)
    interceptor.on(SCALING, before=grow)

    start(scene)

    ends_with(scene, capi, "ci-1", "ci-3")


def test_nothing_is_deleted_past_someone_elses_mark(api, scene, capi, interceptor):
    one_busy_one_empty(scene, capi)
    api.patch("Machine", "ci-1", {"metadata": {"annotations": {MARK: "yes"}}}, NAMESPACE)

    is_kept_untouched(start(scene), interceptor, "ci-1 is annotated delete-machine")

    api.patch("Machine", "ci-1", {"metadata": {"annotations": {MARK: None}}}, NAMESPACE)
    ends_with(scene, capi, "ci-1")


def test_under_on_delete_only_the_oldest_set_shrinks(api, scene, capi):
    one_busy_one_empty(scene, capi)
    with capi.turn:
        change = {"spec": {"replicas": 3, "rollout": {"strategy": {"type": "OnDelete"}}}}
        api.patch("MachineDeployment", "ci", change, NAMESPACE)
        capi.add_set(api.get("MachineDeployment", "ci", NAMESPACE), "ci-next", replicas=1)
        revision = {"machinedeployment.clusters.x-k8s.io/revision": "2"}
        api.patch("MachineSet", "ci-next", {"metadata": {"annotations": revision}}, NAMESPACE)
        capi.step()
    controller = start(scene)

    wait_for(lambda: capi.replicas("ci") == 2, "the decrement")
    assert capi.marked() == {"ci-2"}
    capi.scale("ci-set", 1, "MachineSet")  # as Cluster API would

    ends_with(scene, capi, "ci-1", "ci-3")
    assert "OnDelete" in str(controller.verdict("ci-3"))


def test_nothing_is_deleted_in_a_rollout(api, scene, capi, interceptor):
    one_busy_one_empty(scene, capi)
    with capi.turn:
        capi.add_set(api.get("MachineDeployment", "ci", NAMESPACE), "ci-next", replicas=1)

        is_kept_untouched(start(scene), interceptor, "rollout")

        api.delete("MachineSet", "ci-next", NAMESPACE)
    ends_with(scene, capi, "ci-1")


@pytest.mark.parametrize("spec, words", [
    ({"paused": True}, "Cluster is paused"),
    ({"topology": {"workers": {"machineDeployments": [{"name": "ci", "replicas": 2}]}}}, "states its replicas"),
], ids=["paused", "topology"])
def test_nothing_is_deleted_against_the_clusters_own_spec(api, scene, capi, interceptor, spec, words):
    one_busy_one_empty(scene, capi)
    capi.add_cluster(**spec)

    is_kept_untouched(start(scene), interceptor, words)

    api.delete("Cluster", "ci", NAMESPACE)
    ends_with(scene, capi, "ci-1")


def test_a_pool_that_ignores_the_mark_is_not_shrunk(scene, capi, interceptor):
    one_busy_one_empty(scene, capi, "MachinePool", infrastructureRef={"kind": "AWSMachinePool"})

    is_kept_untouched(start(scene), interceptor, "the cloud would choose")

    ends_with(scene, capi, "ci-1", "ci-2", kind="MachinePool")


def test_a_node_is_not_reopened_once_its_mark_alone_has_doomed_it(scene, capi, interceptor):
    one_busy_one_empty(scene, capi, "MachinePool", infrastructureRef={"kind": "AzureMachinePool"})
    scaling = interceptor.on(SCALING, before=refuse(403))
    with capi.turn:
        controller = start(scene)
        scaling.wait()
        passes(controller, 20)
        assert capi.marked() == {"ci-2"} and DELETING in scene.taints("ci-2")
    wait_for(lambda: capi.removed[:2] == ["ci-2", "ci-3"], "the marked machine to go, and then its replacement")
    ends_with(scene, capi, "ci-1", kind="MachinePool")


def test_a_node_that_cannot_be_decoded_is_not_taken_for_one_that_never_registered(api, scene, capi, interceptor):
    interceptor.garble[b'"1234m"'] = b'"plenty"'
    one_busy_one_empty(scene, capi)
    api.patch("Node", "ci-1/status", {"status": {"allocatable": {"cpu": "1234m"}}})

    controller = start(scene, "--unregistered-node-removal-time=100ms")

    ends_with(scene, capi, "ci-1")
    passes(controller, 10)
    ends_with(scene, capi, "ci-1")
    assert "cannot decode nodes ci-1" in controller.log()
