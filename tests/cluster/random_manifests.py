"""Small random clusters, as manifests, in which each of the scheduler's filters gets to matter."""

import random

from tools.harness import objects

HOST, ZONE = "kubernetes.io/hostname", "topology.kubernetes.io/zone"
NAMESPACES = {"red": {"team": "ci"}, "blue": {}}
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
DRIVER = "disks.example.com"
NODES = [f"n{index}" for index in range(7)]
CLAIMS = [f"claim-{index}" for index in range(8)]


def expression(key, operator, *values):
    return {"key": key, "operator": operator, "values": list(values)}


class RandomManifests(random.Random):
    def one_in(self, times):
        return self.randrange(times) == 0

    def few(self, times, make):
        """Usually none."""
        return [make(), *self.few(3, make)] if self.one_in(times) else []

    def some(self, **choices):
        """A value for each key, leaving out those that come up None."""
        chosen = {key: self.choice(values) for key, values in choices.items()}
        return {key: value for key, value in chosen.items() if value is not None}

    def cluster(self):
        """In an order in which they can be created."""
        made = [self.node(name) for name in NODES]
        made += [self.csi_node(name) for name in NODES if self.one_in(2)]
        made += self.storage_classes()
        made += [self.volume(f"spare-{index}", "by-hand") for index in range(4)]
        for name in CLAIMS:
            made += self.claim(name)
        return made + [self.pod(f"bound-{index}", node=self.choice(NODES)) for index in range(16)]

    def node(self, name):
        labels = self.some(**{ZONE: ["a", "a", "b", "b", "c", None], "rack": ["1", "2", "10", "x", None]})
        taint = self.some(key=["spot"], value=["yes", None], effect=["NoSchedule", "NoExecute", "PreferNoSchedule"])
        node = objects.node(name, self.choice(["4", "8"]), labels=labels, unschedulable=self.one_in(12),
                            taints=[taint] if self.one_in(4) else [])
        node["status"]["allocatable"].update(self.some(**{"pods": ["3", "110", "110"], "nvidia.com/gpu": ["1", None]}))
        return node

    def csi_node(self, name):
        driver = {"name": DRIVER, "nodeID": name, "allocatable": {"count": self.choice([1, 2])}}
        return objects.manifest("storage.k8s.io/v1", "CSINode", name, spec={"drivers": [driver]})

    def storage_classes(self):
        zones = [{"matchLabelExpressions": [{"key": ZONE, "values": self.sample("abc", 2)}]}]
        late = {"volumeBindingMode": "WaitForFirstConsumer"}
        classes = {"early": {}, "late": late, "zonal": {**late, "allowedTopologies": zones},
                   "by-hand": {**late, "provisioner": "kubernetes.io/no-provisioner"}}
        return [objects.manifest("storage.k8s.io/v1", "StorageClass", name, **{"provisioner": DRIVER, **fields})
                for name, fields in classes.items()]

    def volume(self, name, storage_class, **spec):
        reach = self.choice([expression(ZONE, "In", "a"), expression(HOST, "In", *self.sample(NODES, 2))])
        spec |= self.some(nodeAffinity=[None, {"required": {"nodeSelectorTerms": [{"matchExpressions": [reach]}]}}])
        spec |= {"storageClassName": storage_class, "capacity": {"storage": self.choice(["1Gi", "5Gi"])},
                 "accessModes": ["ReadWriteOnce"], "csi": {"driver": DRIVER, "volumeHandle": name}}
        labels = self.some(**{ZONE: [None, None, None, "b", "a__c"]})
        return objects.manifest("v1", "PersistentVolume", name, labels=labels, spec=spec,
                                status={"phase": "Bound" if "claimRef" in spec else "Available"})

    def claim(self, name):
        """With its volume, if it has one."""
        spec = {"storageClassName": self.choice(["early", "late", "zonal", "by-hand", "by-hand"]),
                "accessModes": [self.choice(["ReadWriteOnce", "ReadWriteOnce", "ReadWriteOncePod"])],
                "resources": {"requests": {"storage": self.choice(["1Gi", "2Gi"])}}}
        if self.one_in(2):
            chosen = self.some(**{"volume.kubernetes.io/selected-node": [None, None, None, "n1"]})
            return [objects.manifest("v1", "PersistentVolumeClaim", name, "red", annotations=chosen, spec=spec)]
        return [self.volume(name, spec["storageClassName"], claimRef={"namespace": "red", "name": name}),
                objects.manifest("v1", "PersistentVolumeClaim", name, "red", spec={**spec, "volumeName": name},
                                 annotations={"pv.kubernetes.io/bind-completed": "yes"}, status={"phase": "Bound"})]

    def pod(self, name, **spec):
        namespace = self.choice(["red", "red", "blue"])
        claims = set(self.few(4 if namespace == "red" else 40, lambda: self.choice(CLAIMS)))
        spread = {each["topologyKey"]: each for each in self.few(4, self.spread)}
        sidecars = [{**self.container(f"init-{index}"), **self.some(restartPolicy=["Always", None])}
                    for index in range(self.choice([0, 0, 0, 1, 2]))]
        spec |= self.some(nodeSelector=[None] * 9 + [{ZONE: "a"}], resources=[None] * 9 + [{"limits": {"cpu": "6"}}])
        node_terms = self.few(5, self.node_term)
        affinity = {"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": node_terms} if node_terms else None},
                    "podAffinity": {REQUIRED: self.few(6, self.pod_term)},
                    "podAntiAffinity": {REQUIRED: self.few(12 if "node" in spec else 6, self.pod_term)}}
        return objects.pod(
            name, namespace, labels=self.some(app=["a", "b", "c", None], tier=["x", "y", None]), affinity=affinity,
            containers=[self.container("main")], initContainers=sidecars, tolerations=self.few(2, self.toleration),
            topologySpreadConstraints=list(spread.values()),
            volumes=[{"name": claim, "persistentVolumeClaim": {"claimName": claim}} for claim in sorted(claims)],
            **spec)

    def container(self, name):
        made = objects.container(name, self.some(cpu=["100m", "0.5", "1500m", None], memory=["1Gi", "5G", None]),
                                 {"nvidia.com/gpu": "1"} if self.one_in(20) else None)
        port = self.some(containerPort=[80], hostPort=[80], protocol=["TCP", "UDP"],
                         hostIP=["0.0.0.0", "10.0.0.1", None])
        return {**made, "ports": [port] if self.one_in(8) and name in ("main", "init-0") else []}

    def toleration(self):
        return self.choice([{"operator": "Exists"}, {"key": "spot"}, {"key": "spot", "value": "yes"},
                            {"key": "spot", "operator": "Exists", "effect": "NoSchedule"}])

    def node_term(self):
        labels = [expression(ZONE, "In", "a", "c"), expression(ZONE, "NotIn", "a"), expression("rack", "Exists"),
                  expression("rack", "DoesNotExist"), expression("rack", "Gt", "1"), expression("rack", "Lt", "10")]
        fields = self.few(4, lambda: expression("metadata.name", self.choice(["In", "NotIn"]), self.choice(NODES)))
        return {"matchExpressions": self.sample(labels, self.choice([0, 1, 1, 2])), "matchFields": fields}

    def selection(self, *ways_to_add_keys):
        """A topology key and a selector of pods, perhaps narrowed by the pod's own tier."""
        selector = self.choice([{"matchLabels": {"app": "a"}}, {"matchLabels": {"app": "b"}}, {}, None,
                                {"matchExpressions": [expression("app", "NotIn", "a", "b")]},
                                {"matchExpressions": [expression("app", "Exists")]}])
        keys = {self.choice(ways_to_add_keys): ["tier"]} if selector is not None and self.one_in(4) else {}
        return {"topologyKey": self.choice([HOST, HOST, ZONE, "rack"]), "labelSelector": selector, **keys}

    def pod_term(self):
        return self.selection("matchLabelKeys", "mismatchLabelKeys") | self.some(
            namespaces=[None, None, ["blue"]], namespaceSelector=[None, None, {}, {"matchLabels": {"team": "ci"}}])

    def spread(self):
        return self.selection("matchLabelKeys") | self.some(
            whenUnsatisfiable=["DoNotSchedule"], maxSkew=[1, 1, 2], minDomains=[None, None, 3],
            nodeAffinityPolicy=[None, "Ignore"], nodeTaintsPolicy=[None, "Honor"])
