"""Stands in for every node's kubelet, and for the controllers that tidy up after nodes."""

import threading
import time
from datetime import datetime, timezone
from http.client import HTTPException
from typing import Callable, Self

from .api import Api, ApiError, Json, Mirror
from .objects import RUN_SECONDS, taint_keys
from .waiting import wait_for

NOT_READY = "node.kubernetes.io/not-ready"


class Kubelet:
    """Use it in a `with`. Runs bound pods, ends builds, completes deletions and clears not-ready taints."""

    def __init__(self, api: Api) -> None:
        self._api = api
        self._lost: dict[str, str] = {}
        self._started: dict[str, float] = {}
        self._removed_nodes: set[str] = set()
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)

    def __enter__(self) -> Self:
        self._nodes = Mirror(self._api, "Node", self._on_node)
        self._pods = Mirror(self._api, "Pod", self._on_pod)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._thread.join()
        self._nodes.close()
        self._pods.close()

    @property
    def lost(self) -> dict[str, str]:
        """Each build that was deleted, or whose node was, before it ended; and which of the two."""
        # Otherwise a loss of a moment ago could still be on its way through the watches.
        wait_for(lambda: self._nodes.is_current() and self._pods.is_current(), "the kubelet to catch up")
        for pod in self._pods.items():
            self._note_stranding(pod)
        return dict(self._lost)

    def finish(self, name: str, namespace: str = "default") -> None:
        """Ends a build now."""
        self._api.patch("Pod", name, {"metadata": {"annotations": {RUN_SECONDS: "0"}}}, namespace)

    def _on_node(self, event: str, node: Json) -> None:
        (self._removed_nodes.add if event == "DELETED" else self._removed_nodes.discard)(node["metadata"]["name"])

    def _on_pod(self, event: str, pod: Json) -> None:
        if event == "DELETED" or "deletionTimestamp" in pod["metadata"]:
            self._note_loss(pod, "it was deleted")

    def _note_stranding(self, pod: Json) -> None:
        if (node := pod["spec"].get("nodeName")) in self._removed_nodes:
            self._note_loss(pod, f"its node {node} was removed")

    def _note_loss(self, pod: Json, why: str) -> None:
        spec, metadata = pod["spec"], pod["metadata"]
        if spec["restartPolicy"] != "Always" and "nodeName" in spec and not _ended(pod):
            self._lost.setdefault(f"{metadata['namespace']}/{metadata['name']}", why)

    def _run(self) -> None:
        while not self._stop.wait(0.05):
            self._each(self._nodes, self._tend_node)
            self._each(self._pods, self._tend_pod)

    @staticmethod
    def _each(mirror: Mirror, tend: Callable[[Json], None]) -> None:
        for item in mirror.items():
            try:
                tend(item)
            except (OSError, HTTPException, ApiError):
                pass  # the object has changed or the API server is away: the next round tries again

    def _tend_node(self, node: Json) -> None:
        ready = any(c["type"] == "Ready" and c["status"] == "True" for c in node["status"].get("conditions", []))
        if ready and NOT_READY in taint_keys(node):
            taints = [taint for taint in node["spec"]["taints"] if taint["key"] != NOT_READY]
            self._api.patch("Node", node["metadata"]["name"], {**_unchanged(node), "spec": {"taints": taints}})

    def _tend_pod(self, pod: Json) -> None:
        metadata, node = pod["metadata"], pod["spec"].get("nodeName")
        if node in self._removed_nodes or "deletionTimestamp" in metadata:
            self._note_stranding(pod)
            self._api.request("DELETE", self._api.path("Pod", metadata["name"], metadata["namespace"]),
                              {"gracePeriodSeconds": 0, "preconditions": {"uid": metadata["uid"]}})
        elif node and not _ended(pod):
            ran = time.monotonic() - self._started.setdefault(metadata["uid"], time.monotonic())
            if pod["status"]["phase"] == "Pending":
                now = datetime.now(timezone.utc).isoformat(timespec="seconds")
                self._report(pod, phase="Running", startTime=now, conditions=[{"type": "Ready", "status": "True"}])
            elif ran >= float(metadata.get("annotations", {}).get(RUN_SECONDS, "inf")):
                self._report(pod, phase="Succeeded", conditions=[{"type": "Ready", "status": "False"}])

    def _report(self, pod: Json, **status: object) -> None:
        path = self._api.path("Pod", pod["metadata"]["name"] + "/status", pod["metadata"]["namespace"])
        self._api.request("PATCH", path, {**_unchanged(pod), "status": status}, "strategic-merge-patch+json")


def _ended(pod: Json) -> bool:
    return pod["status"]["phase"] in ("Succeeded", "Failed")


def _unchanged(item: Json) -> Json:
    """The part of a patch that makes it fail if the object is no longer this version."""
    return {"metadata": {"resourceVersion": item["metadata"]["resourceVersion"]}}
