"""What the fake clouds share: a server on loopback that can be told to misbehave, and the Nodes of its instances."""

import os
import ssl
import threading
import time
import traceback
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

# Where tools/install.sh puts moto and Google's discovery documents.
TOOLS = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "stepdown/clouds"

# A fault: the call takes effect, and the connection closes without a reply.
LOST = object()


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: Message
    body: bytes

    @property
    def form(self):
        return dict(parse_qsl(self.body.decode()))


@dataclass
class Reply:
    status: int
    body: str
    headers: dict = field(default_factory=dict)


class FakeServer:
    """A subclass has `route(request)`, which gives the call's name and a function that makes its Reply.

    An exception from either is the client's fault or the fake's, and is kept in `violations`.
    """

    def __init__(self):
        self.calls = []  # by name, those that were answered with a fault too
        self.faults = {}  # a call's name -> what its next calls get: a Reply, or LOST
        self.outages = {}  # a call's name -> the Reply that all its calls get
        self.stalled = set()  # the names of calls that get no answer for as long as they are here
        self.violations = []
        self.lock = threading.RLock()
        self._listeners = []
        self.url = self.listen()

    def listen(self, key_pair=None):
        """Serves on a further port, with TLS if given a certificate and key. Returns the URL."""
        listener = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        listener.fake = self
        listener.handle_error = lambda *_: None  # a client that is killed resets its connections
        if key_pair:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(*key_pair)
            listener.socket = context.wrap_socket(listener.socket, server_side=True)
        threading.Thread(target=listener.serve_forever, args=[0.02], daemon=True).start()
        self._listeners.append(listener)
        return f"{'https' if key_pair else 'http'}://127.0.0.1:{listener.server_port}"

    def close(self):
        self.stalled.clear()
        for listener in self._listeners:
            listener.shutdown()
            listener.server_close()
        with self.lock:
            assert not self.violations, "\n".join(self.violations)

    def answer(self, request):
        try:
            name, perform = self.route(request)
            self.calls.append(name)
            while name in self.stalled:
                time.sleep(0.05)
            with self.lock:
                fault = self.faults[name].pop(0) if self.faults.get(name) else self.outages.get(name)
                reply = fault if isinstance(fault, Reply) else perform()
            return LOST if fault is LOST else reply
        except Exception:
            self.violations.append(f"{request.method} {request.path}\n{traceback.format_exc()}")
            return Reply(400, "see the fake's violations")


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle_any(self):
        url, length = urlsplit(self.path), int(self.headers.get("Content-Length", 0))
        request = Request(self.command, url.path, dict(parse_qsl(url.query)), self.headers, self.rfile.read(length))
        reply = LOST if len(request.body) < length else self.server.fake.answer(request)
        if reply is LOST:
            self.close_connection = True
            return
        body = reply.body.encode()
        self.send_response(reply.status)
        for name, value in {**reply.headers, "Content-Length": len(body)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_PUT = do_DELETE = do_CONNECT = handle_any

    def log_message(self, *_):
        pass


class Trap(FakeServer):
    """Stands in as the proxy, so that a call to any host but loopback ends here and fails the test."""

    def route(self, request):
        raise AssertionError(f"a call to {request.headers['Host']} was not overridden")


class Registrar:
    """Keeps a Node for each running instance, as kubelets and a cloud controller would. Idle until given an `api`."""

    def __init__(self):
        self.api = None
        self._registered = set()

    def sync(self, nodes):
        if self.api is None:
            return
        by_name = {node["metadata"]["name"]: node for node in nodes}
        for name in self._registered - by_name.keys():
            self.api.delete("Node", name)
        for name in by_name.keys() - self._registered:
            self.api.create(by_name[name])
        self._registered = set(by_name)
