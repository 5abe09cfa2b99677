"""Every hold ends and every closed node opens, whatever happens to the two servers or to their rights."""

from contextlib import ExitStack

import pytest
from controller_support import HOME, passes
from pipeline_support import needs, start_webhook, would_hold

from tools.harness import holding, objects, pipelines, wait_for

RBAC, ADMISSION = "rbac.authorization.k8s.io", "admissionregistration.k8s.io/v1"


@pytest.fixture
def create_for_now(api):
    """For objects of the whole cluster, which nothing else clears."""
    with ExitStack() as stack:
        def create(manifest):
            stack.callback(api.delete, manifest["kind"], api.create(manifest)["metadata"]["name"])
        yield create


@pytest.fixture
def limited(cluster, create_for_now):
    """The kubeconfig of a controller that may patch pods only by the ClusterRoleBinding "patch-pods"."""
    def grant(name, *rules):
        rules = [{"apiGroups": ["*"], "resources": resources, "verbs": verbs} for resources, verbs in rules]
        create_for_now(objects.manifest(f"{RBAC}/v1", "ClusterRole", name, rules=rules))
        create_for_now(objects.manifest(
            f"{RBAC}/v1", "ClusterRoleBinding", name, subjects=[{"kind": "User", "name": "limited"}],
            roleRef={"apiGroup": RBAC, "kind": "ClusterRole", "name": name}))

    grant("the-rest", (["*"], ["get", "list", "watch"]),
          (["nodes", "leases", "configmaps", "events", "pods/status", "pods/eviction"], ["*"]))
    grant("patch-pods", (["pods"], ["patch"]))
    certificate, key = cluster.certificate("limited")
    return cluster.write_kubeconfig({"client-certificate": str(certificate), "client-key": str(key)})


@pytest.fixture
def forbid(api, create_for_now):
    """Has the API server refuse each update of a pod unless the expression is true."""
    def is_refused():
        tolerate = {"op": "add", "path": "/spec/tolerations/-", "value": {"key": holding.CLOSED, "operator": "Exists"}}
        path = api.path("Pod", "policy-probe", "default") + "?dryRun=All"
        return api.call("PATCH", path, [tolerate], "json-patch+json")[0] == 422

    def unless(expression):
        api.create(objects.pod("policy-probe", cpu="0", memory="0", node="elsewhere"))
        assert not is_refused()
        rule = {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["UPDATE"], "resources": ["pods"]}
        create_for_now(objects.manifest(ADMISSION, "ValidatingAdmissionPolicy", "strict", spec={
            "matchConstraints": {"resourceRules": [rule]},
            "validations": [{"expression": expression, "message": "not in this cluster"}]}))
        create_for_now(objects.manifest(ADMISSION, "ValidatingAdmissionPolicyBinding", "strict",
                                        spec={"policyName": "strict", "validationActions": ["Deny"]}))
        wait_for(is_refused, "the policy to apply")

    yield unless
    api.delete("ValidatingAdmissionPolicyBinding", "strict")
    wait_for(lambda: not is_refused(), "the policy to lapse")


@pytest.fixture
def start_full_pool(api, start_pool):
    """Its one node is closed for the run "placed", and the run "held" waits for that room."""
    def start(**options):
        pool = start_pool(most=1, **options)
        pool.start(pipelines.assistant("placed", annotations=needs("3")))
        api.create(pipelines.assistant("held", annotations=needs("3")))
        wait_for(lambda: "at its maximum" in pool.why_held("held"), "the second run to be held")
        assert pool.closed_nodes() == {pool.first_node}
        return pool

    return start


def assert_nothing_is_held(scene, pool):
    scene.wait_running("held")
    wait_for(lambda: not pool.closed_nodes() and not would_hold(scene.api), "the node to open, and gating to stop")
    pool.start(pipelines.task("held", "test", cpu="1"))
    pool.start(objects.build("plain", cpu="500m"))
    assert scene.kubelet.lost == {}


def test_when_the_controller_dies_the_webhook_lets_go_until_it_is_back(scene, api, start_full_pool):
    pool = start_full_pool()

    pool.controller.kill()

    assert_nothing_is_held(scene, pool)
    pool.controller.restart()
    wait_for(lambda: would_hold(api) and pool.closed_nodes(), "room to be kept again")


def test_when_the_webhook_dies_the_controller_lets_runs_and_their_tasks_in(scene, api, start_full_pool):
    pool = start_full_pool()

    pool.kill_webhook()

    for run in ("placed", "held"):
        scene.wait_running(run)
        pool.start(pipelines.task(run, "test", cpu="3"))
        assert pool.closed_nodes() == {pool.first_node}
        scene.kubelet.finish(f"{run}-test")
        api.delete("Pod", run, "default")
    wait_for(lambda: not pool.closed_nodes(), "the node to open")
    assert scene.kubelet.lost == {}


@pytest.mark.parametrize("webhook", ["alive", "dead"])
def test_a_pause_lets_go(scene, start_full_pool, pause, webhook):
    pool = start_full_pool()
    if webhook == "dead":
        pool.kill_webhook()

    pause("true")

    assert_nothing_is_held(scene, pool)


def test_when_both_are_dead_untaint_lets_go(scene, api, stepdown, start_full_pool):
    pool = start_full_pool()
    pool.kill_webhook()
    pool.controller.kill()

    done = stepdown.run("untaint")

    assert done.returncode == 0 and "Opened 1 closed node, and let 1 held run go." in done.stdout
    assert not api.find("Lease", holding.OFFER, HOME)
    assert_nothing_is_held(scene, pool)
    assert stepdown.run("untaint").stdout == "Cleared 0 nodes.\n"


def test_a_controller_that_may_not_patch_pods_holds_no_run(cluster, stepdown, scene, api, limited):
    api.delete("ClusterRoleBinding", "patch-pods")
    start_webhook(cluster, stepdown)
    controller = scene.simulated(group={"min": 1, "max": 1}, kubeconfig=limited)
    controller.wait_until(lambda: "the controller may not patch pods" in controller.log(), "the right to be named")

    assert not holding.is_held(api.create(pipelines.assistant("run", annotations=needs("3"))))

    scene.wait_running("run")
    passes(controller, 10)
    assert not any(map(holding.is_closed, api.items("Node")))


def test_a_controller_that_loses_that_right_lets_go(scene, api, start_full_pool, limited):
    pool = start_full_pool(kubeconfig=limited)

    api.delete("ClusterRoleBinding", "patch-pods")

    assert_nothing_is_held(scene, pool)


def test_where_a_policy_forbids_the_toleration_the_gate_is_lifted_without_it(scene, api, start_pool, forbid):
    pool = start_pool(most=1)
    forbid(f"object.spec.tolerations.all(each, each.key != '{holding.CLOSED}')")

    assert holding.is_held(api.create(pipelines.assistant("held", annotations=needs("3"))))

    assert "not in this cluster" in scene.event("FailedToLetIn", "held")
    scene.wait_running("held")
    wait_for(lambda: not would_hold(api), "gating to stop in the namespace")
    pool.start(pipelines.task("held", "test", cpu="1"))
    pool.start(objects.build("plain", cpu="500m"))
    api.delete("Pod", "held", "default")
    wait_for(lambda: not pool.closed_nodes(), "the node to open")


def test_where_a_policy_forbids_even_the_lift_an_assistant_is_made_again(scene, api, start_pool, forbid):
    pool = start_pool(most=1)
    forbid("false")
    owner = api.create({**objects.replica_set("held"), "kind": "StatefulSet"})
    assistant = objects.owned(pipelines.assistant("held", annotations=needs("3")), owner)

    assert holding.is_held(api.create(assistant))

    assert "its engine makes it again" in scene.event("EvictedForRun", "held")
    wait_for(lambda: not api.find("Pod", "held", "default"), "the eviction")
    assert not holding.is_held(api.create(assistant))  # as the StatefulSet's controller would
    scene.wait_running("held")
    pool.start(pipelines.task("held", "test", cpu="1"))
    pool.start(objects.build("plain", cpu="500m"))
    api.delete("Pod", "held", "default")
    wait_for(lambda: not pool.closed_nodes(), "the node to open")
