"""Serves a generated cluster over the API's list and watch. A real server would take hours over a million builds."""

import json
import queue
import threading
import time
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Sequence
from urllib.parse import parse_qsl, urlsplit

from .clusters import Cluster, Item


class Handler(BaseHTTPRequestHandler):
    server: "ApiServer"
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        plural, query = url.path.rpartition("/")[2], dict(parse_qsl(url.query))
        only_failed = query.get("fieldSelector") == "status.phase=Failed"
        wanted = "labelSelector" not in query and "metrics.k8s.io" not in url.path and not only_failed
        if "watch" in query:
            self.server.watched.add(plural)
            self.watch(self.server.events[plural] if wanted else queue.Queue(), int(query["timeoutSeconds"]))
        else:
            self.list(self.server.cluster[plural] if wanted else [], query)

    def list(self, items: Sequence[Item], query: dict[str, str]) -> None:
        start = int(query.get("continue", 0))
        end = start + int(query["limit"])
        metadata = json.dumps({"resourceVersion": "1", "continue": str(end) if end < len(items) else ""})
        page = ",".join(item.on_the_wire() for item in items[start:end])
        self.answer(200, f'{{"kind":"List","metadata":{metadata},"items":[{page}]}}')
        if items is self.server.cluster["pods"] and end >= len(items):
            self.server.pod_lists += 1

    def answer(self, status: int, text: str) -> None:
        body = text.encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def watch(self, events: queue.Queue[bytes], seconds: int) -> None:
        self.send_response(200)
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        end, lines = time.monotonic() + seconds, b""
        while time.monotonic() < end and lines is not EXPIRED:
            try:
                lines = events.get(timeout=1)
            except queue.Empty:
                continue
            self.wfile.write(b"%x\r\n%s\r\n" % (len(lines), lines))
        self.wfile.write(b"0\r\n\r\n")

    def handle(self) -> None:
        try:
            super().handle()
        except ConnectionError:
            pass  # the controller has been stopped

    def log_message(self, format: str, *args: object) -> None:
        pass


EXPIRED = b'{"type":"ERROR","object":{"code":410,"message":"too old resource version"}}\n'


class ApiServer(ThreadingHTTPServer):
    """Use it in a `with`. Events change what watchers hear, and not what is listed."""

    request_queue_size = 64

    def __init__(self, cluster: Cluster, handler: type[Handler] = Handler) -> None:
        super().__init__(("127.0.0.1", 0), handler)
        self.cluster = cluster
        self.pod_lists = 0  # complete ones
        self.watched: set[str] = set()  # by plural
        self.events: dict[str, queue.Queue[bytes]] = defaultdict(lambda: queue.Queue(maxsize=4))  # by plural
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *details: Any) -> None:
        self.shutdown()
        super().__exit__(*details)

    def announce(self, events: Sequence[tuple[str, Item]]) -> None:
        lines = "".join(f'{{"type":"{kind}","object":{pod.on_the_wire()}}}\n' for kind, pod in events)
        self.events["pods"].put(lines.encode(), timeout=120)

    def force_relist(self) -> None:
        self.events["pods"].put(EXPIRED)

    def kubeconfig(self) -> str:
        return json.dumps({
            "current-context": "bench",
            "contexts": [{"name": "bench", "context": {"cluster": "bench"}}],
            "clusters": [{"name": "bench", "cluster": {"server": f"http://127.0.0.1:{self.server_port}"}}]})
