"""Sits between stepdown and the API server, so that a test can act at the very moment of a request."""

import re
import ssl
import threading
from dataclasses import dataclass, field
from http.client import HTTPException
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Callable

from tools.harness import wait_for


class Cut(Exception):
    """Raised by a hook: the connection closes without a reply."""


class Refuse(Exception):
    """Raised by a hook, with an HTTP status to reply."""


def cut():
    raise Cut


def refuse(status):
    def hook():
        raise Refuse(status)
    return hook


@dataclass
class Rule:
    pattern: str
    before: Callable[[], object]
    after: Callable[[], object]
    times: float
    skip: int
    seen: int = 0
    done: int = 0
    errors: list = field(default_factory=list)

    def wait(self):
        wait_for(lambda: self.done, f"a request like {self.pattern}")
        assert not self.errors


class Interceptor:
    """Use it in a `with`, and give stepdown its `kubeconfig`. Patterns are sought in "METHOD /path?query BODY"."""

    def __init__(self, plane):
        self.requests = []
        self.watches_flow = threading.Event()  # while it is clear, every cache falls behind without knowing
        self.watches_flow.set()
        self.garble = {}  # bytes to replace in every reply
        self.api = plane.api
        self._rules = []
        self._lock = threading.Lock()
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(*plane.certificate("interceptor"))
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.socket = tls.wrap_socket(self._server.socket, server_side=True, do_handshake_on_connect=False)
        self._server.interceptor = self
        self.kubeconfig = plane.write_kubeconfig({}, server=f"https://127.0.0.1:{self._server.server_port}")

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.05], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.watches_flow.set()
        self._server.shutdown()
        self._server.server_close()

    def on(self, pattern, before=lambda: None, after=lambda: None, times=1, skip=0):
        """`before` runs before the API server sees the request, `after` before stepdown sees the reply."""
        self._rules.append(Rule(pattern, before, after, times, skip))
        return self._rules[-1]

    def lift(self, rule):
        rule.times = 0

    def seen(self, pattern):
        return [request for request in self.requests if re.search(pattern, request)]

    def garbled(self, content):
        for old, new in self.garble.items():
            content = content.replace(old, new)
        return content

    def rule_for(self, request):
        with self._lock:
            self.requests.append(request)
            for rule in self._rules:
                if re.search(rule.pattern, request):
                    rule.seen += 1
                    if rule.skip < rule.seen <= rule.skip + rule.times:
                        return rule
        return Rule("", lambda: None, lambda: None, 1, 0)


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, *_):
        pass  # stepdown was killed, or the API server was


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def setup(self):
        super().setup()
        self.interceptor = self.server.interceptor
        self.upstream = self.interceptor.api.connect()

    def finish(self):
        self.upstream.close()
        super().finish()

    def relay(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        rule = self.interceptor.rule_for(f"{self.command} {self.path} {body.decode()}")
        try:
            rule.before()
            headers = {**self.interceptor.api.headers, "Content-Type": self.headers.get("Content-Type", "")}
            self.upstream.request(self.command, self.path, body, headers)
            reply = self.upstream.getresponse()
            if "watch=true" in self.path:
                return self.stream(reply)
            content = self.interceptor.garbled(reply.read())
            rule.after()
            self.answer(reply.status, content)
        except Refuse as refusal:
            self.answer(refusal.args[0], b'{"kind": "Status", "message": "refused by the test"}')
        except (Cut, ConnectionError, ssl.SSLError, HTTPException):
            self.close_connection = True
        except Exception as error:
            rule.errors.append(error)
            raise
        finally:
            rule.done += 1

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = relay

    def answer(self, status, content):
        self.send_response_only(status)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def stream(self, reply):
        self.send_response_only(reply.status)
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        while piece := self.interceptor.garbled(reply.readline()):
            self.interceptor.watches_flow.wait()
            self.wfile.write(b"%x\r\n%s\r\n" % (len(piece), piece))
        self.wfile.write(b"0\r\n\r\n")
