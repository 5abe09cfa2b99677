"""A small client of the Kubernetes API. Objects are plain dictionaries, and kinds are named as in manifests."""

import json
import re
import ssl
import threading
import time
from http.client import HTTPException, HTTPSConnection
from pathlib import Path
from typing import Any, Callable
from urllib.parse import urlencode

Json = dict[str, Any]

_KINDS = {
    "v1": "ConfigMap Event LimitRange Namespace Node PersistentVolume PersistentVolumeClaim Pod ResourceQuota Secret "
          "Service ServiceAccount",
    "admissionregistration.k8s.io/v1": "MutatingWebhookConfiguration",
    "apiextensions.k8s.io/v1": "CustomResourceDefinition",
    "apps/v1": "DaemonSet Deployment ReplicaSet StatefulSet",
    "batch/v1": "Job",
    "coordination.k8s.io/v1": "Lease",
    "policy/v1": "PodDisruptionBudget",
    "rbac.authorization.k8s.io/v1": "ClusterRole ClusterRoleBinding Role RoleBinding",
    "scheduling.k8s.io/v1": "PriorityClass",
    "storage.k8s.io/v1": "CSINode StorageClass",
}


class ApiError(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(f"HTTP {status}: {message}")
        self.status = status


class Api:
    """Safe to use from several threads."""

    def __init__(self, port: int, authority: Path, token: str) -> None:
        self.port = port
        self.headers = {"Authorization": f"Bearer {token}"}
        # Each kind's apiVersion. Creating an object adds its kind.
        self.versions = {kind: version for version, kinds in _KINDS.items() for kind in kinds.split()}
        self._tls = ssl.create_default_context(cafile=authority)
        self._local = threading.local()

    def connect(self) -> HTTPSConnection:
        return HTTPSConnection("127.0.0.1", self.port, context=self._tls, timeout=70)

    def call(self, method: str, path: str, body: object = None, encoding: str = "json") -> tuple[int, bytes]:
        reused = hasattr(self._local, "connection")
        connection = self._local.connection if reused else self.connect()
        try:
            connection.request(method, path, None if body is None else json.dumps(body),
                               {**self.headers, "Content-Type": f"application/{encoding}"})
            reply = connection.getresponse()
            self._local.warnings = reply.headers.get_all("Warning", [])
            result = reply.status, reply.read()
        except (OSError, HTTPException):
            connection.close()
            if not reused:
                raise
            del self._local.connection  # the server has closed it since the last call
            return self.call(method, path, body, encoding)
        self._local.connection = connection
        return result

    def request(self, method: str, path: str, body: object = None, encoding: str = "json") -> Json:
        """The decoded reply. Raises ApiError unless it is a success."""
        status, text = self.call(method, path, body, encoding)
        if status >= 300:
            raise ApiError(status, f"{method} {path}: {text.decode(errors='replace')}")
        reply: Json = json.loads(text)
        return reply

    @property
    def warnings(self) -> list[str]:
        """The Warning headers of this thread's last reply."""
        return list(self._local.warnings)

    def path(self, kind: str, name: str = "", namespace: str = "") -> str:
        """A name may end in a subresource: "web-1/status"."""
        version = self.versions[kind]
        plural = re.sub("y$", "ie", kind.lower()) + ("es" if kind.endswith("s") else "s")
        parts = ["apis" if "/" in version else "api", version, namespace and f"namespaces/{namespace}", plural, name]
        return "/" + "/".join(filter(None, parts))

    def create(self, manifest: Json) -> Json:
        """Also writes the manifest's status, which the API server drops from most kinds on creation."""
        kind, namespace = manifest["kind"], manifest["metadata"].get("namespace", "")
        self.versions[kind] = manifest["apiVersion"]
        made = self.request("POST", self.path(kind, namespace=namespace), manifest)
        if "status" in manifest and kind != "Node":
            made = self.patch(kind, made["metadata"]["name"] + "/status", {"status": manifest["status"]}, namespace)
        return made

    def get(self, kind: str, name: str, namespace: str = "") -> Json:
        return self.request("GET", self.path(kind, name, namespace))

    def find(self, kind: str, name: str, namespace: str = "") -> Json | None:
        return _unless_absent(lambda: self.get(kind, name, namespace))

    def items(self, kind: str, namespace: str = "", labels: str = "", fields: str = "") -> list[Json]:
        query = urlencode({"labelSelector": labels, "fieldSelector": fields})
        return list(self.request("GET", f"{self.path(kind, namespace=namespace)}?{query}")["items"])

    def names(self, kind: str, namespace: str = "", labels: str = "", fields: str = "") -> set[str]:
        return {item["metadata"]["name"] for item in self.items(kind, namespace, labels, fields)}

    def patch(self, kind: str, name: str, change: Json, namespace: str = "") -> Json:
        return self.request("PATCH", self.path(kind, name, namespace), change, "merge-patch+json")

    def delete(self, kind: str, name: str = "", namespace: str = "", grace: int | None = 0) -> None:
        """Without a name, deletes the whole collection. An object that has already gone is no error."""
        path = self.path(kind, name, namespace)
        _unless_absent(lambda: self.request("DELETE", path, {"gracePeriodSeconds": grace}))


def _unless_absent(call: Callable[[], Json]) -> Json | None:
    try:
        return call()
    except ApiError as error:
        if error.status != 404:
            raise
        return None


class Mirror:
    """Every object of a kind, kept current by a watch. `on_event` runs on its thread, for the first list too."""

    def __init__(self, api: Api, kind: str, on_event: Callable[[str, Json], None] = lambda *_: None) -> None:
        self._api, self._path, self._on_event = api, api.path(kind), on_event
        self._by_uid: dict[str, Json] = {}
        self._closed = False
        threading.Thread(target=self._run, args=[self._list()], daemon=True).start()

    def items(self) -> list[Json]:
        return list(self._by_uid.values())

    def is_current(self) -> bool:
        """Whether it holds just what the API server does now."""
        def versions(items: list[Json]) -> set[str]:
            return {item["metadata"]["resourceVersion"] for item in items}
        return versions(self._api.request("GET", self._path)["items"]) == versions(self.items())

    def close(self) -> None:
        self._closed = True

    def _apply(self, event: str, item: Json) -> None:
        self._on_event(event, item)
        if event == "DELETED":
            self._by_uid.pop(item["metadata"]["uid"], None)
        else:
            self._by_uid[item["metadata"]["uid"]] = item

    def _list(self) -> str:
        listed = self._api.request("GET", self._path)
        for uid in self._by_uid.keys() - {item["metadata"]["uid"] for item in listed["items"]}:
            self._apply("DELETED", self._by_uid[uid])
        for item in listed["items"]:
            self._apply("MODIFIED" if item["metadata"]["uid"] in self._by_uid else "ADDED", item)
        return str(listed["metadata"]["resourceVersion"])

    def _watch(self, version: str) -> None:
        connection = self._api.connect()
        try:
            connection.request("GET", f"{self._path}?watch=1&resourceVersion={version}", headers=self._api.headers)
            reply = connection.getresponse()
            for event in map(json.loads, reply if reply.status == 200 else []):
                if self._closed or event["type"] == "ERROR":
                    return
                self._apply(event["type"], event["object"])
        finally:
            connection.close()

    def _run(self, version: str) -> None:
        while not self._closed:
            try:
                self._watch(version or self._list())
            except (OSError, HTTPException, ApiError, json.JSONDecodeError):
                pass  # the API server is away
            version = ""
            time.sleep(0.2)
