"""A MachineDeployment and its cloud. Cluster Autoscaler can scale it too."""

import itertools
import time

from tools.harness import Api, Json, objects
from tools.harness.custom_resources import define

GROUP = "cluster.x-k8s.io"
VERSION, NAMESPACE, NAME = f"{GROUP}/v1beta1", "default", "ci"
LABELS = {f"{GROUP}/cluster-name": "replay", f"{GROUP}/deployment-name": NAME}


class Machines:
    def __init__(self, api: Api, cores: int, gibibytes: int, most: int, boot_seconds: float) -> None:
        self._api, self._size, self._boot_seconds = api, (str(cores), f"{gibibytes}Gi"), boot_seconds
        self._serials = itertools.count(1)
        self._ready_at: dict[str, float] = {}
        self.paid_for: list[str] = []
        for kind in ("MachineDeployment", "MachineSet", "MachinePool", "Machine"):
            define(api, GROUP, kind, "v1beta1")
        size, capacity = f"{GROUP}/cluster-api-autoscaler-node-group-", "capacity.cluster-autoscaler.kubernetes.io/"
        notes = {size + "min-size": "1", size + "max-size": str(most),
                 capacity + "cpu": self._size[0], capacity + "memory": self._size[1]}
        spec: Json = {"clusterName": "replay", "replicas": 1, "selector": {"matchLabels": LABELS},
                      "template": {"metadata": {"labels": LABELS}, "spec": {"clusterName": "replay"}}}
        deployment = api.create(
            objects.manifest(VERSION, "MachineDeployment", NAME, NAMESPACE, LABELS, notes, spec=spec))
        # Cluster Autoscaler takes a set with no revision for an old one, and removes no node during that "rollout".
        revision = {"machinedeployment.clusters.x-k8s.io/revision": "1"}
        self._set = api.create(objects.owned(
            objects.manifest(VERSION, "MachineSet", NAME, NAMESPACE, LABELS, revision, spec=spec), deployment))
        self._replicas = 1

    def reconcile(self) -> None:
        replicas = self._api.get("MachineDeployment", NAME, NAMESPACE)["spec"]["replicas"]
        if replicas != self._replicas:
            self._api.patch("MachineSet", NAME, {"spec": {"replicas": replicas}}, NAMESPACE)
            self._replicas = replicas
        while len(self.paid_for) < replicas:
            self._launch(f"{NAME}-{next(self._serials)}")
        if len(self.paid_for) > replicas:
            self._end(len(self.paid_for) - replicas)
        for name in [name for name, ready_at in self._ready_at.items() if ready_at <= time.monotonic()]:
            del self._ready_at[name]
            notes = {f"{GROUP}/machine": name, f"{GROUP}/cluster-namespace": NAMESPACE}
            self._api.create(objects.node(name, *self._size, annotations=notes, providerID=f"replay://{name}"))
            self._api.patch("Machine", f"{name}/status", {"status": {"nodeRef": {"kind": "Node", "name": name}}},
                            NAMESPACE)

    def _launch(self, name: str) -> None:
        machine = objects.manifest(VERSION, "Machine", name, NAMESPACE, LABELS, spec={"providerID": f"replay://{name}"})
        self._api.create(objects.owned(machine, self._set))
        self.paid_for.append(name)
        self._ready_at[name] = time.monotonic() + self._boot_seconds

    def _end(self, count: int) -> None:
        """In Cluster API's order: marked machines, and then those without a node."""
        marked = {machine["metadata"]["name"] for machine in self._api.items("Machine")
                  if f"{GROUP}/delete-machine" in machine["metadata"].get("annotations", {})}
        for name in sorted(self.paid_for, key=lambda each: (each not in marked, each not in self._ready_at))[:count]:
            self.paid_for.remove(name)
            self._ready_at.pop(name, None)
            self._api.delete("Node", name)
            self._api.delete("Machine", name, NAMESPACE)
