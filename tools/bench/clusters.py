"""Generated clusters of 30 pods a node. Objects are as large as real ones, and are written out only when asked for."""

import json
import random
import time
from collections import defaultdict
from dataclasses import dataclass
from itertools import chain
from typing import Any, Callable, Iterator

from tools.harness import Json, holding, objects

HOST, ZONE = "kubernetes.io/hostname", "topology.kubernetes.io/zone"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
THEN = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() - 1800))  # no build is overdue


def yaml_lines(fields: Json, indent: str) -> Iterator[str]:
    """In blocks, as kubectl writes them."""
    for key, value in fields.items():
        nested = value if isinstance(value, list) else [value]
        if not value or not isinstance(nested[0], dict):
            yield f"{indent}{key}: {json.dumps(value)}\n"
            continue
        yield f"{indent}{key}:\n"
        for each in nested:
            text = "".join(yaml_lines(each, indent + "  "))
            yield indent + "-" + text[len(indent) + 1:] if nested is value else text


class Template:
    """A manifest in which <name> and the like stand for what differs between its copies."""

    def __init__(self, manifest: Json) -> None:
        metadata = {**manifest["metadata"], "uid": "<uid>", "resourceVersion": "1", "creationTimestamp": THEN}
        shown = {**manifest, "metadata": metadata}
        owners = [{"manager": part, "operation": "Update", "fieldsV1": managed_fields({part: manifest[part]})}
                  for part in ("spec", "status") if part in manifest]
        self.on_the_wire = self._format({**shown, "metadata": {"managedFields": owners, **metadata}},
                                        separators=(",", ":"))
        self.from_kubectl = "        " + self._format(shown, indent=4).replace("\n", "\n        ")
        self.as_yaml = "-" + "".join(yaml_lines(shown, "  ")).replace("<", "%(").replace(">", ")s")[1:]

    @staticmethod
    def _format(manifest: Json, **layout: Any) -> str:
        return json.dumps(manifest, **layout).replace("<", "%(").replace(">", ")s")

    def copy(self, name: str, **values: object) -> "Item":
        digits = f"{random.getrandbits(128):032x}"
        uid = "-".join([digits[:8], digits[8:12], digits[12:16], digits[16:20], digits[20:]])
        return Item(self, {"name": name, "uid": uid, **values})


@dataclass
class Item:
    template: Template
    values: Json

    def on_the_wire(self) -> str:
        return self.template.on_the_wire % self.values

    def from_kubectl(self) -> str:
        return self.template.from_kubectl % self.values

    def as_yaml(self) -> str:
        return self.template.as_yaml % self.values


Cluster = dict[str, list[Item]]  # by the plural of each kind


def as_list(cluster: Cluster, text_of: Callable[[Item], str]) -> Iterator[str]:
    """The pieces of one JSON List."""
    yield '{"kind": "List", "items": ['
    for index, item in enumerate(chain.from_iterable(cluster.values())):
        yield (",\n" if index else "\n") + text_of(item)
    yield "]}"


def managed_fields(value: object) -> Json:
    if isinstance(value, list) and all(isinstance(each, dict) for each in value):
        keys = [f'{{"name":"{each["name"]}"}}' if "name" in each else index for index, each in enumerate(value)]
        return {f"k:{key}": managed_fields(each) for key, each in zip(keys, value)}
    return {f"f:{key}": managed_fields(each) for key, each in value.items()} if isinstance(value, dict) else {}


def pod_template(labels: dict[str, str], owner_kind: str, running: bool = True, tolerates: Json | None = None,
                 **spec: Any) -> Template:
    image = "registry.example.com/<ns>/image:2.4.1"
    container = {**objects.container("main", {"cpu": "<millicores>m", "memory": "<mebibytes>Mi"}, {"memory": "8Gi"}),
                 "image": image, "env": [{"name": f"OPTION_{index}", "value": "<name>"} for index in range(5)],
                 "volumeMounts": [{"name": "settings", "mountPath": "/etc/settings", "readOnly": True}]}
    tolerations = [{"key": f"node.kubernetes.io/{state}", "operator": "Exists", "effect": "NoExecute",
                    "tolerationSeconds": 300} for state in ("not-ready", "unreachable")]
    tolerations += [tolerates] if tolerates else []
    spec.setdefault("volumes", [{"name": "settings", "configMap": {"name": "web"}}])
    pod = objects.pod("<name>", "<ns>", node="<node>" if running else "", labels=labels, containers=[container],
                      tolerations=tolerations, **spec)
    if not running:
        del pod["spec"]["nodeName"]  # as the API server does when it is empty
    started = {"name": "main", "image": image, "imageID": "sha256:" + "0" * 64, "ready": True, "restartCount": 0,
               "containerID": "containerd://<uid>", "state": {"running": {"startedAt": THEN}}}
    reason = "SchedulingGated" if holding.is_held(pod) else "Unschedulable"
    pod["status"] = {"phase": "Pending", "conditions": [{"type": "PodScheduled", "reason": reason}]}
    if running:
        pod["status"] = {"phase": "Running", "startTime": THEN, "containerStatuses": [started], "conditions": [
            {"type": condition, "status": "True", "lastTransitionTime": THEN}
            for condition in ("PodScheduled", "Initialized", "ContainersReady", "Ready")]}
    owner = {"apiVersion": "v1", "kind": owner_kind, "metadata": {"name": "<owner>", "uid": "uid-of-<owner>"}}
    return Template(objects.owned(pod, owner))


def on_host_with(labels: dict[str, str]) -> Json:
    return {REQUIRED: [{"topologyKey": HOST, "labelSelector": {"matchLabels": labels}}]}


APP = {"app": "<owner>"}
REPLICA = pod_template(APP, "ReplicaSet")
REPLICA_APART = pod_template(APP, "ReplicaSet", affinity={"podAntiAffinity": on_host_with(APP)})
REPLICA_SPREAD = pod_template(APP, "ReplicaSet", topologySpreadConstraints=[
    {"topologyKey": ZONE, "maxSkew": 8, "whenUnsatisfiable": "DoNotSchedule", "labelSelector": {"matchLabels": APP}}])

TEKTON = {"app.kubernetes.io/managed-by": "tekton-pipelines", "tekton.dev/pipeline": "ci", "tekton.dev/task": "<task>",
          "tekton.dev/pipelineRun": "<run>", "tekton.dev/taskRun": "<owner>"}
ASSISTS = {"app.kubernetes.io/component": "affinity-assistant", "app.kubernetes.io/instance": "<run>"}
OF_RUN = {"tekton.dev/pipeline": "ci", "tekton.dev/pipelineRun": "<run>"}
CLOSED = {"key": holding.CLOSED, "effect": "NoSchedule"}
TASKS = ["compile", "test"]  # of each pipeline, in turn
BUILD = pod_template(TEKTON, "TaskRun", restartPolicy="Never")
PENDING_BUILD = pod_template(TEKTON, "TaskRun", running=False, restartPolicy="Never")
PINNED_BUILD = pod_template(TEKTON | {"tekton.dev/pipelineTask": "<task>"}, "TaskRun", restartPolicy="Never",
                            affinity={"podAffinity": on_host_with(ASSISTS)}, tolerates=CLOSED | {"operator": "Exists"})
ASSISTANT = pod_template(ASSISTS | OF_RUN, "StatefulSet", tolerates=CLOSED | {"operator": "Equal", "value": "<node>"})
HELD_ASSISTANT = pod_template(ASSISTS | OF_RUN, "StatefulSet", running=False, schedulingGates=[{"name": holding.GATE}])
LARGE_BUILD = pod_template(TEKTON, "TaskRun", restartPolicy="Never",
                           initContainers=[{"name": "place-scripts", "args": ["x" * 1_000_000]}])
IN_CI = {"tekton.dev/pipeline": "ci"}
SPREAD_BUILD = pod_template(
    TEKTON, "TaskRun", running=False, restartPolicy="Never",
    volumes=[{"name": "work", "persistentVolumeClaim": {"claimName": "<owner>"}}],
    topologySpreadConstraints=[{"topologyKey": ZONE, "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule",
                                "labelSelector": {"matchLabels": IN_CI}}])
DISKS = Template(objects.manifest("storage.k8s.io/v1", "StorageClass", "<name>", provisioner="disks.example.com",
                                  volumeBindingMode="WaitForFirstConsumer"))
CLAIM = Template(objects.manifest("v1", "PersistentVolumeClaim", "<name>", "<ns>", spec={
    "storageClassName": "disks", "accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}))


def pipeline_run_template(started: int) -> Template:
    """Tekton has made pods for that many of its tasks."""
    step = {"name": "main", "image": "registry.example.com/<ns>/image:2.4.1",
            "computeResources": {"requests": {"cpu": "<millicores>m", "memory": "<mebibytes>Mi"}}}
    tasks = [{"name": name, "runAfter": TASKS[:index], "taskSpec": {"steps": [step]}}
             for index, name in enumerate(TASKS)]
    children = [{"kind": "TaskRun", "name": f"<name>-{name}", "pipelineTaskName": name} for name in TASKS[:started]]
    return Template(objects.manifest(
        "tekton.dev/v1", "PipelineRun", "<name>", "<ns>", IN_CI, spec={"pipelineRef": {"name": "ci"}},
        status={"startTime": THEN, "pipelineSpec": {"tasks": tasks}, "childReferences": children}))


PIPELINE_RUNS = [pipeline_run_template(started) for started in range(len(TASKS) + 1)]
NODE = Template(objects.node("<name>", "32", "128Gi", {ZONE: "<zone>"}))
CLOSED_NODE = Template(objects.node("<name>", "32", "128Gi", {ZONE: "<zone>"}, taints=[CLOSED | {"value": "<name>"}]))
REPLICA_SET = Template(objects.replica_set("<name>", "<ns>", replicas=30))
BUDGET = Template({**objects.budget("<name>", "<ns>", maxUnavailable=15), "status": {"disruptionsAllowed": 15}})


def namespace(number: int) -> str:
    return f"team-{number % 50}"


def build(number: int, node: str = "", template: Template = BUILD, run: int | None = None, **values: object) -> Item:
    """It has its own name, labels and owner, and one of 4,000 sizes."""
    run = number if run is None else run
    usual = {"millicores": 100 + number * 7 % 800, "mebibytes": 128 + number * 13 % 2000, "task": f"task-{number % 20}"}
    return template.copy(f"build-{number}-pod", ns=namespace(run), node=node, owner=f"build-{number}",
                         run=f"run-{run}", **usual | values)


def assistant(run: int, node: str = "") -> Item:
    """It is held if it has no node."""
    return build(3 * run, node, ASSISTANT if node else HELD_ASSISTANT, run, millicores=0, mebibytes=0)


def task(run: int, index: int, node: str, **size: int) -> Item:
    return build(3 * run + 1 + index, node, PINNED_BUILD, run, task=TASKS[index], **size)


def pipeline_run(run: int, started: int, millicores: int, mebibytes: int) -> Item:
    """The size is that of each task."""
    return PIPELINE_RUNS[started].copy(f"run-{run}", ns=namespace(run), millicores=millicores, mebibytes=mebibytes)


def nodes_only(nodes: int) -> tuple[Cluster, dict[str, int]]:
    """The cluster, and each node with the number of pods to put on it. Two in five are light."""
    random.seed(1)
    loads = {f"node-{index}": 8 if index % 5 < 2 else 44 + index % 5 // 4 * 2 for index in range(nodes)}
    made = [NODE.copy(name, zone=f"zone-{index % 3}") for index, name in enumerate(loads)]
    return defaultdict(list, nodes=made), loads


def replicas(nodes: int, template_of: Callable[[int], Template]) -> Cluster:
    cluster, loads = nodes_only(nodes)
    cluster["replicasets"] = [REPLICA_SET.copy(f"app-{app}", ns=namespace(app)) for app in range(nodes)]
    cluster["poddisruptionbudgets"] = [BUDGET.copy(f"app-{app}", ns=namespace(app)) for app in range(0, nodes, 10)]
    cluster["pods"] = [
        template_of(app).copy(f"app-{app}-{node}", ns=namespace(app), node=node, owner=f"app-{app}",
                              millicores=150 + app % 11 * 50, mebibytes=200 + app % 13 * 100)
        for node, load in loads.items() for app in random.sample(range(nodes), load)]
    cluster["pods"].sort(key=lambda pod: (pod.values["ns"], pod.values["name"]))
    return cluster


def services(nodes: int) -> Cluster:
    return replicas(nodes, lambda app: {1: REPLICA_APART, 2: REPLICA_SPREAD}.get(app % 10, REPLICA))


def anti_affinity(nodes: int) -> Cluster:
    return replicas(nodes, lambda app: REPLICA_APART)


def builds(nodes: int) -> Cluster:
    cluster, loads = nodes_only(nodes)
    seats = [node for node, load in loads.items() for _ in range(load)]
    random.shuffle(seats)
    cluster["pods"] = [build(number, node) for number, node in enumerate(seats)]
    return cluster


def pipelines(nodes: int, held: int = 50) -> Cluster:
    """Every other node is closed, because its runs have a task to come. The rest run only last tasks."""
    cluster, loads = nodes_only(nodes)
    for node in cluster["nodes"][::2]:
        node.template = CLOSED_NODE
    closed = {node.values["name"] for node in cluster["nodes"][::2]}
    seats = [node for node, load in loads.items() for _ in range(load // 2)]
    random.shuffle(seats)
    for run, seat in enumerate(seats):
        index = 0 if seat in closed else 1
        running = task(run, index, seat)
        cluster["pods"] += [assistant(run, seat), running]
        size = running.values["millicores"], running.values["mebibytes"]
        cluster["pipelineruns"].append(pipeline_run(run, index + 1, *size))
    for run in range(len(seats), len(seats) + held):
        cluster["pods"].append(assistant(run))
        cluster["pipelineruns"].append(pipeline_run(run, 0, 1000 + run % held * 100, 2048))
    return cluster
