"""Adds reads and writes of single objects to the stand-in for the API server, and counts the writes."""

import itertools
import json
import re
import threading
from collections import Counter
from typing import Any, Callable
from urllib.parse import urlsplit

from tools.harness import Json

from .api_server import ApiServer, Handler
from .clusters import Cluster

PATH = re.compile(r"/(?:api|apis/[^/]+)/[^/]+(?:/namespaces/([^/]+))?/([^/]+)(?:/([^/]+))?(?:/status)?")
Key = tuple[str, str, str]  # the plural, the namespace and the name


def merged(old: Any, patch: Any) -> Any:
    """Applies a JSON merge patch."""
    if not isinstance(patch, dict):
        return patch
    old = old if isinstance(old, dict) else {}
    changed = {key: merged(old.get(key), value) for key, value in patch.items()}
    return {key: value for key, value in (old | changed).items() if value is not None}


def key_of(plural: str, item: Json) -> Key:
    return plural, item["metadata"].get("namespace", ""), item["metadata"].get("name", "")


class WritingHandler(Handler):
    server: "WritableApiServer"

    def serve(self) -> None:
        path = PATH.fullmatch(urlsplit(self.path).path)
        assert path, self.path
        namespace, plural, name = path.groups("")
        if self.command == "GET" and not name:
            return super().do_GET()
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        with self.server.lock:
            self.server.writes[plural] += self.command != "GET"
            status, reply = self.server.carry_out(self.command, (plural, namespace, name), body)
        self.answer(status, json.dumps(reply))

    do_GET = do_POST = do_PUT = do_PATCH = serve


class WritableApiServer(ApiServer):
    """The nodes can be changed, and so can whatever is stored after the start. `on_patch` sees each patched object."""

    def __init__(self, cluster: Cluster, on_patch: Callable[[Json], None]) -> None:
        self.lock = threading.RLock()
        self.writes: Counter[str] = Counter()  # by plural
        self.objects = {("nodes", "", node.values["name"]): json.loads(node.on_the_wire()) for node in cluster["nodes"]}
        self._on_patch = on_patch
        self._versions = itertools.count(2)
        super().__init__(cluster, WritingHandler)

    def carry_out(self, method: str, key: Key, body: Json) -> tuple[int, Json]:
        plural, namespace, _ = key
        if plural == "selfsubjectaccessreviews":
            return 201, {"status": {"allowed": True}}
        if method == "POST":
            return 201, self.store(plural, merged(body, {"metadata": {"namespace": namespace}}))
        if (stored := self.objects.get(key)) is None:
            return 404, {"kind": "Status", "reason": "NotFound"}
        if method == "GET":
            return 200, stored
        if body.get("metadata", {}).get("resourceVersion") not in (None, stored["metadata"]["resourceVersion"]):
            return 409, {"kind": "Status", "reason": "Conflict"}
        stored = self.store(plural, merged(stored, body))
        self._on_patch(stored)
        return 200, stored

    def store(self, plural: str, item: Json) -> Json:
        with self.lock:
            key = key_of(plural, item)
            event = "MODIFIED" if key in self.objects else "ADDED"
            self.objects[key] = self._tell_watchers(event, plural, item)
            return dict(self.objects[key])

    def remove(self, plural: str, item: Json) -> None:
        with self.lock:
            self._tell_watchers("DELETED", plural, self.objects.pop(key_of(plural, item)))

    def _tell_watchers(self, event: str, plural: str, item: Json) -> Json:
        item = merged(item, {"metadata": {"resourceVersion": str(next(self._versions))}})
        # The controller watches only ConfigMaps of one name, which it does not write.
        if plural in self.watched and plural != "configmaps":
            self.events[plural].put(json.dumps({"type": event, "object": item}).encode() + b"\n", timeout=120)
        return item
