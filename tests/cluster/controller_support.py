"""What the controller's tests share: quick timers, a few scenes, and the check that nothing is left over."""

import json

import pytest

from interceptor import cut
from tools.harness import objects, wait_for

HOME = "stepdown"
DELETING = "ToBeDeletedByClusterAutoscaler"
CANDIDATE = "DeletionCandidateOfClusterAutoscaler"
RETIRING = "stepdown.dev/retiring"
CORDONED = "stepdown.dev/cordoned"
REMOVAL = "stepdown.dev/removal"
SOFT_TAINTED = "stepdown.dev/soft-tainted"
STATUS = "cluster-autoscaler-status"
KEEP = {"cluster-autoscaler.kubernetes.io/scale-down-disabled": "true"}

QUICK = [f"--namespace={HOME}", "--leader-elect=false", "--scan-interval=100ms", "--scale-down-unneeded-time=300ms",
         "--scale-down-delay-after-add=0s", "--scale-down-delay-after-failure=0s",
         "--node-delete-delay-after-taint=100ms", "--scale-down-linger-time=0s"]

# Patterns for an Interceptor.
MARKING = rf"^PATCH /api/v1/nodes/spare .*{DELETING}"
UNMARKING = r'^PATCH /api/v1/nodes/spare .*"unschedulable":null'
LOOKING = r"^GET /api/v1/pods\?(?!.*nominated).*nodeName"
EVICTING = r"^POST \S+/eviction"
DELETING_NODE = r"^DELETE /api/v1/nodes/"


class Scene:
    """A cluster, and controllers that reach it through an Interceptor."""

    def __init__(self, cluster, kubelet, stepdown, interceptor):
        self.api, self.kubelet, self.interceptor = cluster.api, kubelet, interceptor
        self._cluster, self._stepdown = cluster, stepdown
        cluster.namespace(HOME)

    def controller(self, *flags, **options):
        options = {"kubeconfig": self.interceptor.kubeconfig, "ready": False, **options}
        return self._stepdown.serve("controller", *QUICK, *flags, **options)

    def simulated(self, *flags, group=None, names=("ci",), **options):
        """A controller that scales simulated groups, all alike."""
        groups = [{"name": name, "cpu": 4, "memory": "16Gi", **(group or {})} for name in names]
        config = self._cluster.folder / f"groups-{len(self._stepdown.servers)}.json"
        config.write_text(json.dumps({"groups": groups}))
        return self.controller("--cloud-provider=simulated", f"--cloud-config={config}", *flags, **options)

    def kill_and_cut(self):
        """A hook that kills the newest controller in the middle of a request."""
        self._stepdown.servers[-1].kill()
        cut()

    def node(self, name, **options):
        self.api.create(objects.node(name, labels={"stepdown.dev/simulated-group": "ci"}, **options))
        wait_for(lambda: "node.kubernetes.io/not-ready" not in self.taints(name), f"{name} to be ready")

    def unready_node(self, name):
        node = objects.node(name, labels={"stepdown.dev/simulated-group": "ci"})
        node["status"]["conditions"][0]["status"] = "False"
        self.api.create(node)

    def build(self, name, node, cpu="3"):
        """Bound past the scheduler, as a pod that tolerates every taint can be at any time."""
        self.api.create(objects.build(name, node=node, cpu=cpu))

    def anchor(self):
        """A node that stays, with a build on it and one core to spare."""
        self.node("anchor", annotations=KEEP)
        self.build("long-build", "anchor")

    def empty_node(self):
        self.anchor()
        self.node("spare")

    def drainable_node(self, annotations=None):
        """The node "spare" holds a pod of the ReplicaSet "web", for which the anchor has room."""
        self.node("spare")
        web = objects.replica_set("web")
        web["spec"]["template"]["metadata"]["annotations"] = annotations
        self.api.create(web)
        wait_for(lambda: self.web_nodes() == ["spare"], "web to run")
        self.anchor()

    def web_nodes(self):
        running = self.api.items("Pod", labels="app=web", fields="status.phase=Running")
        return [pod["spec"]["nodeName"] for pod in running]

    def nodes(self):
        return self.api.names("Node")

    def taints(self, name):
        return objects.taint_keys(self.api.get("Node", name))

    def marks(self):
        """Whatever of the controller's is on the nodes."""
        found = set()
        for node in self.api.items("Node"):
            cordon = ["unschedulable"] if node["spec"].get("unschedulable") else []
            marks = {*objects.taint_keys(node), *node["metadata"].get("annotations", {}), *cordon}
            found |= {(node["metadata"]["name"], mark)
                      for mark in marks & {DELETING, CANDIDATE, RETIRING, CORDONED, REMOVAL, SOFT_TAINTED,
                                           "unschedulable"}}
        return found

    def event(self, reason, about):
        """Waits for one, and returns its message."""
        fields = f"reason={reason},involvedObject.name={about}"
        return wait_for(lambda: self.api.items("Event", fields=fields), f"{reason} on {about}")[0]["message"]

    def wait_running(self, pod):
        wait_for(lambda: self.api.get("Pod", pod, "default")["status"]["phase"] == "Running", f"{pod} to run")

    def settles_at(self, *nodes):
        """The promise that every scene ends on: these nodes, no mark on them, and no build lost."""
        def settled():
            return (self.nodes(), self.marks()) == (set(nodes), set())

        try:
            wait_for(settled, f"only {nodes}, with no marks")
        except TimeoutError:
            pytest.fail(f"not settled at {nodes}: nodes {self.nodes()}, marks {self.marks()}, lost {self.kubelet.lost}")
        assert self.kubelet.lost == {}


def passes(controller, count=5):
    """Waits for that many more passes, which is how a test gives the controller its chance to do wrong."""
    def done():
        return controller.metric("cluster_autoscaler_function_duration_seconds_count")
    controller.wait_until_ready()
    goal = done() + count
    controller.wait_until(lambda: done() >= goal, f"{count} more passes")
