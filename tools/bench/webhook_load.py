"""The webhook under wrk, beside nginx, whose fixed reply shows what TLS and HTTP alone cost."""

import json
import os
import re
import ssl
import subprocess
from contextlib import ExitStack, contextmanager
from http.client import HTTPSConnection
from pathlib import Path
from typing import Iterator

from tools.harness import ControlPlane, Json, Process, Server, Stepdown, free_port

from . import tekton
from .figures import Figure
from .usage import processor_seconds

ROUNDS = 3
NGINX = """daemon off; master_process off; pid nginx.pid; error_log stderr; events {}
http { access_log off; keepalive_requests 1000000000; ssl_protocols TLSv1.3;
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
  server { listen 127.0.0.1:%d ssl; ssl_certificate %s; ssl_certificate_key %s; return 200 '{}'; } }"""


@contextmanager
def children_on_one_core() -> Iterator[int]:
    """Gives another core, if there is one."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield max(cores)
    finally:
        os.sched_setaffinity(0, cores)


@contextmanager
def nginx_on(port: int, folder: Path, certificate: Path, key: Path) -> Iterator[Process]:
    (folder / "nginx.conf").write_text(NGINX % (port, certificate, key))
    nginx = Process(["/usr/sbin/nginx", "-p", folder, "-c", folder / "nginx.conf"], folder / "nginx.log")
    try:
        nginx.wait_until((folder / "nginx.pid").exists, "nginx")
        yield nginx
    finally:
        nginx.kill()


def answer_to(body: str, port: int, authority: Path) -> Json:
    connection = HTTPSConnection("127.0.0.1", port, context=ssl.create_default_context(cafile=authority))
    connection.request("POST", "/mutate", body)
    return dict(json.load(connection.getresponse())["response"])


def unsized_by(webhook: Server) -> float:
    return webhook.metric("stepdown_admissions_total") - webhook.metric("stepdown_admissions_total", outcome="sized")


def microseconds_a_call(server: Process, port: int, script: Path, core: int) -> float:
    before = processor_seconds(server)
    said = subprocess.check_output(["taskset", "-c", str(core), "wrk", "--threads=1", "--connections=16",
                                    "--duration=5", f"--script={script}", f"https://127.0.0.1:{port}/mutate"],
                                   text=True)
    assert "Non-2xx" not in said and "Socket errors" not in said, said
    [calls] = re.findall(r"(\d+) requests in", said)
    return (processor_seconds(server) - before) * 1e6 / int(calls)


def webhook_under_load() -> Iterator[Figure]:
    body, port, nginx_port = json.dumps(tekton.review(), separators=(",", ":")), free_port(), free_port()
    # The API server is real, because the webhook tries its changes out on it before it makes them.
    with ControlPlane() as plane, Stepdown(plane) as stepdown, ExitStack() as stack:
        plane.namespace(tekton.NAMESPACE)
        plane.api.create(tekton.LIMIT_RANGE)
        certificate, key = plane.certificate("webhook")
        other_core = stack.enter_context(children_on_one_core())
        nginx = stack.enter_context(nginx_on(nginx_port, plane.folder, certificate, key))
        webhook = stepdown.serve("webhook", f"--listen=127.0.0.1:{port}", f"--tls-cert-file={certificate}",
                                 f"--tls-private-key-file={key}")
        webhook.wait_until(lambda: "patch" in answer_to(body, port, plane.authority), "the pod to be sized", seconds=30)
        unsized = unsized_by(webhook)
        script = plane.folder / "post.lua"
        script.write_text(f'wrk.method, wrk.headers["Content-Type"] = "POST", "application/json"\n'
                          f"wrk.body = [==[{body}]==]\n")
        # They take turns, so that a slow spell of the machine meets both.
        rounds = [(microseconds_a_call(webhook, port, script, other_core),
                   microseconds_a_call(nginx, nginx_port, script, other_core)) for _ in range(ROUNDS)]
        assert unsized_by(webhook) == unsized, "some calls took a shorter path than sizing"
        ours, theirs = min(pair[0] for pair in rounds), min(pair[1] for pair in rounds)
        yield Figure("size of the review", len(body) / 1000, "KB")
        yield Figure("stepdown: processor time a call", ours, "µs")
        yield Figure("nginx: processor time a call", theirs, "µs")
        yield Figure("stepdown's time, over nginx's", ours / theirs, "times", 4)
        yield Figure("stepdown: peak memory", webhook.mebibytes("VmHWM"), "MiB", 30)
        yield Figure("nginx: peak memory", nginx.mebibytes("VmHWM"), "MiB")
