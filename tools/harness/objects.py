"""Builders of manifests. Further keyword arguments go into the spec, spelt as the API spells them."""

from typing import Any, Mapping

from .api import Json

# On a pod: the fake kubelet ends it this many seconds after starting it. May be added to a pod that is running.
RUN_SECONDS = "test.stepdown.dev/run-seconds"

Strings = Mapping[str, str] | None


def manifest(api_version: str, kind: str, name: str, namespace: str = "", labels: Strings = None,
             annotations: Strings = None, **fields: Any) -> Json:
    metadata = {"name": name, "namespace": namespace, "labels": labels, "annotations": annotations}
    return {"apiVersion": api_version, "kind": kind, "metadata": {k: v for k, v in metadata.items() if v}, **fields}


def owned(child: Json, owner: Json) -> Json:
    """The child, controlled by an owner that the API server has stored."""
    reference = {"apiVersion": owner["apiVersion"], "kind": owner["kind"], "name": owner["metadata"]["name"],
                 "uid": owner["metadata"]["uid"], "controller": True}
    return {**child, "metadata": {**child["metadata"], "ownerReferences": [reference]}}


def node(name: str, cpu: str = "4", memory: str = "16Gi", labels: Strings = None, annotations: Strings = None,
         **spec: Any) -> Json:
    """A ready node. The API server taints it not-ready all the same, until a Kubelet sees it."""
    room = {"cpu": cpu, "memory": memory, "ephemeral-storage": "100Gi", "pods": "110"}
    usual = {"kubernetes.io/hostname": name, "kubernetes.io/os": "linux", "kubernetes.io/arch": "amd64"}
    ready = {"type": "Ready", "status": "True", "lastTransitionTime": "2025-01-01T00:00:00Z"}
    return manifest("v1", "Node", name, labels={**usual, **(labels or {})}, annotations=annotations, spec=spec,
                    status={"capacity": room, "allocatable": room, "conditions": [ready]})


def container(name: str, requests: Strings = None, limits: Strings = None) -> Json:
    return {"name": name, "image": "example.com/image", "resources": {"requests": requests, "limits": limits}}


def pod(name: str, namespace: str = "default", cpu: str = "100m", memory: str = "64Mi", node: str = "",
        labels: Strings = None, annotations: Strings = None, **spec: Any) -> Json:
    usual = {"containers": [container("main", {"cpu": cpu, "memory": memory})], "nodeName": node}
    return manifest("v1", "Pod", name, namespace, labels, annotations, spec={**usual, **spec})


def build(name: str, namespace: str = "default", seconds: float | None = None, annotations: Strings = None,
          **as_for_pod: Any) -> Json:
    """A pod that runs to completion: after these seconds, or at Kubelet.finish."""
    length = {} if seconds is None else {RUN_SECONDS: str(seconds)}
    return pod(name, namespace, annotations={**length, **(annotations or {})}, restartPolicy="Never", **as_for_pod)


def replica_set(name: str, namespace: str = "default", replicas: int = 1, **as_for_pod: Any) -> Json:
    """Its pods are labelled app=NAME. They appear only where the control plane runs the controller "replicaset"."""
    labels = {"app": name}
    template = {"metadata": {"labels": labels}, "spec": pod(name, **as_for_pod)["spec"]}
    return manifest("apps/v1", "ReplicaSet", name, namespace,
                    spec={"replicas": replicas, "selector": {"matchLabels": labels}, "template": template})


def budget(app: str, namespace: str = "default", **spec: Any) -> Json:
    """Covers the pods labelled app=APP. Its status needs the controller "disruption"."""
    return manifest("policy/v1", "PodDisruptionBudget", app, namespace,
                    spec={"selector": {"matchLabels": {"app": app}}, **spec})


def taint_keys(stored_node: Json) -> set[str]:
    return {taint["key"] for taint in stored_node["spec"].get("taints", [])}
