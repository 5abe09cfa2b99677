"""Cluster API's resources on a real API server, and a stand-in for its controllers and a cloud."""

import itertools
import threading
from http.client import HTTPException

from tools.harness import ApiError, objects
from tools.harness.custom_resources import SCALABLE, define

GROUP = "cluster.x-k8s.io"
VERSION = f"{GROUP}/v1beta2"
INFRASTRUCTURE = f"infrastructure.{GROUP}"
MARK = f"{GROUP}/delete-machine"
CAPACITY = "capacity.cluster-autoscaler.kubernetes.io/"
NAMESPACE = "default"


def name_of(item):
    return item["metadata"]["name"]


def infrastructure_of(group):
    return group["spec"]["template"]["spec"].get("infrastructureRef", {}).get("kind")


def is_marked(machine):
    return MARK in machine["metadata"].get("annotations", {})


class FakeClusterApi:
    """Use it in a `with`. Machines are named GROUP-1, GROUP-2, ..., and so are their nodes.

    Hold `turn` to keep the controllers from acting.
    """

    def __init__(self, management, workload=None):
        self.api, self._workload = management, workload or management
        self.turn = threading.RLock()
        self.removed = []
        self.failing = set()  # machines that will fail to launch
        self._serials = {}
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)

    def __enter__(self):
        for kind in [*SCALABLE, "Machine", "Cluster"]:
            define(self.api, GROUP, kind)
        define(self.api, INFRASTRUCTURE, "FakeMachineTemplate")
        define(self.api, INFRASTRUCTURE, "OlderMachineTemplate", "v1alpha1")  # another provider's, in the same group
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stop.set()
        self._thread.join()
        for kind in [*SCALABLE, "Machine", "Cluster", "FakeMachineTemplate", "OlderMachineTemplate"]:
            self.api.delete(kind, namespace=NAMESPACE)

    def add(self, name, replicas, kind="MachineDeployment", bounds=(0, 5), cluster="ci", annotations=None, **machine):
        """A group whose nodes are labelled pool=NAME. Its machines are running on return."""
        size = f"{GROUP}/cluster-api-autoscaler-node-group-"
        notes = {size + "min-size": str(bounds[0]), size + "max-size": str(bounds[1]), **(annotations or {})}
        spec = {"clusterName": cluster, "replicas": replicas, "template": {"spec": machine}}
        if kind == "MachinePool":
            machine.setdefault("infrastructureRef", {"apiGroup": INFRASTRUCTURE, "kind": "DockerMachinePool"})
        else:
            spec["selector"] = {"matchLabels": {"pool": name}}
        labels = {"pool": name, f"topology.{GROUP}/deployment-name": name}
        self._serials[name] = itertools.count(1)
        with self.turn:
            group = self.api.create(objects.manifest(VERSION, kind, name, NAMESPACE, labels, notes, spec=spec))
            if kind == "MachineDeployment":
                self.add_set(group, f"{name}-set", replicas)
            self.step()

    def add_cluster(self, name="ci", **spec):
        self.api.create(objects.manifest(VERSION, "Cluster", name, NAMESPACE, spec=spec))

    def add_set(self, deployment, name, replicas):
        machine_set = objects.manifest(VERSION, "MachineSet", name, NAMESPACE, deployment["metadata"]["labels"],
                                       spec={**deployment["spec"], "replicas": replicas})
        self.api.create(objects.owned(machine_set, deployment))

    def replicas(self, name, kind="MachineDeployment"):
        return self.api.get(kind, name, NAMESPACE)["spec"]["replicas"]

    def scale(self, name, replicas, kind="MachineDeployment"):
        self.api.patch(kind, name, {"spec": {"replicas": replicas}}, NAMESPACE)

    def marked(self):
        return {name_of(machine) for machine in self.api.items("Machine") if is_marked(machine)}

    def step(self):
        with self.turn:
            for cluster in self.api.items("Cluster"):
                if cluster["spec"].get("paused"):
                    return
                for stated in cluster["spec"].get("topology", {}).get("workers", {}).get("machineDeployments", []):
                    if "replicas" in stated:
                        self.scale(stated["name"], stated["replicas"])
            for deployment in self.api.items("MachineDeployment"):
                sets = self._owned_by(deployment, "MachineSet")
                if len(sets) == 1 and sets[0]["spec"]["replicas"] != deployment["spec"]["replicas"]:
                    self.scale(name_of(sets[0]), deployment["spec"]["replicas"], "MachineSet")
            for owner in self.api.items("MachineSet") + self.api.items("MachinePool"):
                self._reconcile(owner)

    def _run(self):
        while not self._stop.wait(0.1):
            try:
                self.step()
            except (OSError, HTTPException, ApiError):
                pass  # the next step tries again

    def _owned_by(self, owner, kind):
        return [item for item in self.api.items(kind)
                if any(ref["uid"] == owner["metadata"]["uid"] for ref in item["metadata"].get("ownerReferences", []))]

    def _reconcile(self, owner):
        machines, replicas = self._owned_by(owner, "Machine"), owner["spec"]["replicas"]
        surplus = max(len(machines) - replicas, 0)
        if infrastructure_of(owner) == "AzureMachinePool":  # deletes marked machines whatever its replicas are
            surplus = max(surplus, sum(map(is_marked, machines)))
        if len(machines) == replicas and not surplus:
            return
        for _ in range(replicas - len(machines)):
            self._launch(owner)
        # Cluster API's order: marked machines, then those without a node, then by name.
        machines.sort(key=lambda m: (not is_marked(m), "nodeRef" in m.get("status", {}), name_of(m)))
        if infrastructure_of(owner) == "AWSMachinePool":  # never reads the mark, and its cloud ends the oldest
            machines.sort(key=lambda m: int(name_of(m).rpartition("-")[2]))
        for machine in machines[:surplus]:
            self._workload.delete("Node", name_of(machine))
            self.api.delete("Machine", name_of(machine), NAMESPACE)
            self.removed.append(name_of(machine))
        if owner["kind"] == "MachinePool":
            ids = [machine["spec"]["providerID"] for machine in self._owned_by(owner, "Machine")]
            self.api.patch("MachinePool", name_of(owner), {"spec": {"providerIDList": ids}}, NAMESPACE)

    def _launch(self, owner):
        labels = owner["metadata"]["labels"]
        name = f"{labels['pool']}-{next(self._serials[labels['pool']])}"
        status = {"deprecated": {"v1beta1": {"failureMessage": "out of quota"}}}
        if name not in self.failing:
            self._workload.create(objects.node(name, labels=labels, providerID=f"fake://{name}"))
            status = {"nodeRef": {"name": name}}
        machine = objects.manifest(VERSION, "Machine", name, NAMESPACE, labels, spec={"providerID": f"fake://{name}"},
                                   status=status)
        self.api.create(objects.owned(machine, owner))
