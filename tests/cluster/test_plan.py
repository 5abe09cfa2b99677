"""`plan` and `explain node` on a live cluster, and a plan carried out on the real scheduler."""

import json

import pytest

from tools.harness import objects, wait_for

HOST, ZONE = "kubernetes.io/hostname", "topology.kubernetes.io/zone"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
KINDS = {
    "": ["nodes", "pods", "namespaces", "persistentvolumeclaims", "persistentvolumes", "replicationcontrollers"],
    "apps": ["replicasets", "statefulsets", "daemonsets"],
    "batch": ["jobs"],
    "policy": ["poddisruptionbudgets"],
    "storage.k8s.io": ["storageclasses", "csinodes"],
}


def apart(app):
    return {"podAntiAffinity": {REQUIRED: [{"topologyKey": HOST, "labelSelector": {"matchLabels": {"app": app}}}]}}


def spread(app):
    return [{"topologyKey": ZONE, "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule",
             "labelSelector": {"matchLabels": {"app": app}}}]


WORKLOADS = [
    objects.replica_set("web", replicas=8, cpu="300m"),
    objects.replica_set("cache", replicas=4, cpu="200m", affinity=apart("cache")),
    objects.replica_set("api", replicas=4, cpu="200m", topologySpreadConstraints=spread("api")),
    objects.replica_set("zonal", replicas=2, cpu="200m", nodeSelector={ZONE: "z1"}),
    objects.replica_set("ingress", replicas=2, containers=[
        {**objects.container("main"), "ports": [{"containerPort": 80, "hostPort": 80}]}]),
]
PODS = 1 + sum(workload["spec"]["replicas"] for workload in WORKLOADS)


def running_pods(api):
    """Each pod's node, once all of them run."""
    def settled():
        pods = api.items("Pod", "default")
        running = [pod for pod in pods if pod["status"]["phase"] == "Running" and
                   "deletionTimestamp" not in pod["metadata"]]
        return running if len(running) == len(pods) == PODS else None

    return {pod["metadata"]["name"]: pod["spec"]["nodeName"] for pod in wait_for(settled, "every pod to run", 120)}


@pytest.fixture
def loose_cluster(api, kubelet):
    """Eight nodes, over which the scheduler has spread what four could hold."""
    for index in range(8):
        api.create(objects.node(f"n{index}", labels={ZONE: f"z{index % 2}"}))
    wait_for(lambda: not any(map(objects.taint_keys, api.items("Node"))), "the nodes to be ready")
    for manifest in [objects.build("build", node="n0"), *WORKLOADS]:
        api.create(manifest)
    return running_pods(api)


@pytest.fixture
def reader(cluster, api):
    """Makes the kubeconfig of a user who may list those kinds, less any that are withheld, and do nothing else."""
    def make(name, withheld=""):
        rbac = "rbac.authorization.k8s.io"
        rules = [{"apiGroups": [group], "resources": [plural], "verbs": ["list"]}
                 for group, plurals in KINDS.items() for plural in plurals if plural != withheld]
        api.create(objects.manifest(f"{rbac}/v1", "ClusterRole", name, rules=rules))
        api.create(objects.manifest(f"{rbac}/v1", "ClusterRoleBinding", name, subjects=[{"kind": "User", "name": name}],
                                    roleRef={"apiGroup": rbac, "kind": "ClusterRole", "name": name}))
        review = {"spec": {"user": name, "resourceAttributes": {"verb": "list", "resource": "pods"}}}
        wait_for(lambda: api.request("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", review)
                 ["status"]["allowed"], "the rights to take effect")
        certificate, key = cluster.certificate(name)
        return cluster.write_kubeconfig({"client-certificate": str(certificate), "client-key": str(key)})
    return make


def verdicts(done):
    """Without what depends on the time."""
    assert done.returncode == 0, done.stderr
    return {node["name"]: (node["state"], node.get("reason"), node["moves"], [each["pod"] for each in node["blockers"]])
            for node in json.loads(done.stdout)["nodes"]}


def test_the_scheduler_places_every_pod_that_a_plan_moves(api, kubelet, stepdown, loose_cluster):
    going = {name: moves for name, (state, _, moves, _) in verdicts(stepdown.run("plan", "-o", "json")).items()
             if state == "unneeded"}
    moved = {move["pod"].removeprefix("default/") for moves in going.values() for move in moves}
    assert len(going) == 4, "the four replicas of cache need a node each"
    assert moved == {pod for pod, node in loose_cluster.items() if node in going}

    for node in going:
        api.delete("Node", node)
    wait_for(lambda: not moved & api.names("Pod", "default"), "the moved pods to end")

    after = running_pods(api)
    assert not going.keys() & after.values()
    assert {pod: node for pod, node in loose_cluster.items() if pod not in moved}.items() <= after.items()
    assert not kubelet.lost


def test_the_right_to_list_is_enough_and_a_dump_gives_the_same_plan(cluster, stepdown, reader, loose_cluster, tmp_path):
    kubeconfig = reader("plan-reader")
    live = verdicts(stepdown.run("plan", "-o", "json", kubeconfig=kubeconfig))
    assert live["n0"][3] == ["default/build"]
    assert verdicts(stepdown.run("explain", "node", "n0", "-o", "json", kubeconfig=kubeconfig)) == {"n0": live["n0"]}

    for form in ("json", "yaml"):
        dump = tmp_path / f"dump.{form}"
        dump.write_text(cluster.run("kubectl", "get", ",".join(sum(KINDS.values(), [])), "-A", "-o", form))
        assert verdicts(stepdown.run("plan", "-o", "json", "-f", dump)) == live


def test_no_plan_is_made_without_the_budgets(stepdown, reader):
    done = stepdown.run("plan", kubeconfig=reader("half-reader", withheld="poddisruptionbudgets"))
    assert (done.returncode, done.stdout) == (1, "")
    assert "cannot list poddisruptionbudgets" in done.stderr
