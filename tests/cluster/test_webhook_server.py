"""The webhook as a server: starting, stopping, bad input and too much of everything."""

import contextlib
import json
import os
import re
import resource
import signal
import socket
from http.client import HTTPResponse
from pathlib import Path

import pytest
from webhook_support import NAMESPACE, Webhook, give_defaults, review

from tools.harness import holds_for, objects, wait_for

LIMIT = 7 << 20


@pytest.fixture
def webhook(cluster, stepdown):
    give_defaults(cluster)
    return Webhook(cluster, stepdown)


@pytest.fixture
def held():
    """Keeps connections open until the test ends."""
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(limits[0], 2048), limits[1]))
    with contextlib.ExitStack() as stack:
        yield lambda connection: stack.enter_context(contextlib.closing(connection))
    resource.setrlimit(resource.RLIMIT_NOFILE, limits)


def begin_call(webhook, length):
    """A socket on which the webhook has read a call's head, and waits for its body."""
    caller = webhook.connect().sock
    caller.sendall(b"POST /mutate HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n" % length)
    assert caller.recv(100).startswith(b"HTTP/1.1 100")
    return caller


def reply_on(caller):
    reply = HTTPResponse(caller)
    reply.begin()
    return reply


def is_closed(caller):
    caller.settimeout(0.05)
    try:
        return caller.recv(1) == b""
    except TimeoutError:
        return False
    except OSError:
        return True


@contextlib.contextmanager
def memory_grows_less_than(mebibytes, server):
    process = Path(f"/proc/{server.child.pid}")

    def peak():
        return int(re.search(r"VmHWM:\s*(\d+)", (process / "status").read_text())[1]) / 1024

    before = peak()
    yield
    if not re.search("lib[at]san", (process / "maps").read_text()):  # a sanitizer's allocator keeps what is freed
        assert peak() - before < mebibytes


def test_it_is_not_ready_until_it_may_list_and_meanwhile_admits_pods_unchanged(cluster, api, stepdown):
    give_defaults(cluster)
    api.create(objects.manifest("v1", "ServiceAccount", "reader", NAMESPACE))

    def grant(name, resources):
        cluster.run("kubectl", "create", "clusterrole", name, "--verb=list,watch", f"--resource={resources}")
        cluster.run("kubectl", "create", "clusterrolebinding", name, f"--clusterrole={name}",
                    f"--serviceaccount={NAMESPACE}:reader")

    grant("quotas", "resourcequotas")  # without them it would raise no request
    kubeconfig = cluster.write_kubeconfig({"token": cluster.token("reader", NAMESPACE)})
    webhook = Webhook(cluster, stepdown, kubeconfig=kubeconfig, ready=False)
    wait_for(lambda: "forbidden" in webhook.server.get("/readyz")[1], "the probe to give the cause")
    assert (webhook.server.get("/readyz")[0], webhook.server.get("/healthz")[0]) == (503, 200)
    response = json.loads(wait_for(lambda: webhook.post(review()))[1])["response"]
    assert response["allowed"] and "patch" not in response and "not listed yet" in response["warnings"][0]

    grant("sizing", "limitranges,namespaces")
    webhook.server.wait_until_ready()
    assert webhook.sizes()


def test_certificate_files_are_reloaded_and_a_bad_pair_is_not(cluster, webhook):
    def served():
        return dict(field for [field] in webhook.connect().sock.getpeercert()["subject"])["commonName"]

    kept_alive = webhook.connect()
    certificate, key = cluster.certificate("renewed")
    certificate.rename(webhook.certificate)
    wait_for(lambda: "does not belong to the certificate" in webhook.server.log(), "the half-replaced pair to be seen")
    assert served() == "webhook" and webhook.server.metric("stepdown_certificate_errors_total") > 0
    key.rename(webhook.key)
    wait_for(lambda: served() == "renewed", "the new certificate")
    assert webhook.sizes(kept_alive)


def test_sigterm_finishes_the_call_in_flight(webhook):
    caller = begin_call(webhook, len(review()))
    webhook.server.signal(signal.SIGTERM)

    def has_stopped_listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", webhook.port)) != 0

    wait_for(has_stopped_listening)
    caller.sendall(review())
    assert "patch" in json.load(reply_on(caller))["response"]
    assert webhook.server.child.wait(60) == 0


def test_during_the_shutdown_delay_it_serves_and_sends_callers_elsewhere(cluster, stepdown):
    give_defaults(cluster)
    webhook = Webhook(cluster, stepdown, "--shutdown-delay=10m")
    webhook.server.signal(signal.SIGTERM)
    wait_for(lambda: webhook.server.get("/readyz") == (503, "shutting down\n"))
    holds_for(webhook.sizes, "it sizes pods", 0.5)
    caller = begin_call(webhook, len(review()))
    caller.sendall(review())
    assert reply_on(caller).headers["Connection"] == "close"


def test_a_body_may_reach_the_limit_and_no_more(webhook):
    assert webhook.post(review(LIMIT - len(review())))[0] == 200
    assert webhook.post(review(LIMIT - len(review()) + 1))[0] == 413
    assert webhook.post(b"[" * LIMIT)[0] == 400
    assert webhook.sizes()
    assert [webhook.server.metric("stepdown_admission_bad_requests_total", code=c) for c in ("400", "413")] == [1, 1]


def test_a_thousand_connections_are_all_served_and_more_hold_nobody_up(webhook, held):
    with memory_grows_less_than(160, webhook.server):
        callers = []
        for _ in range(1000):
            callers.append(held(webhook.connect()))
            assert webhook.sizes(callers[-1])
        assert all(webhook.sizes(caller) for caller in callers)

        for i in range(500):
            held(socket.create_connection(("127.0.0.1", webhook.port)))
            assert i % 100 or webhook.sizes()
    assert webhook.sizes() and webhook.server.get("/readyz")[0] == 200
    assert is_closed(callers[0].sock)


def test_a_slow_sender_is_cut_off(webhook, held):
    caller = held(begin_call(webhook, LIMIT))

    def is_cut_off():
        assert webhook.sizes()
        with contextlib.suppress(OSError):
            caller.send(b" ")
        return is_closed(caller)

    wait_for(is_cut_off, "the time limit")


def test_unfinished_bodies_cannot_fill_the_memory(webhook, held):
    with memory_grows_less_than(80, webhook.server):
        for _ in range(30):
            with contextlib.suppress(OSError):  # it has been refused
                held(begin_call(webhook, LIMIT)).sendall(b" " * (LIMIT - 1))
        assert webhook.sizes()


def test_bodies_that_are_only_announced_hold_no_memory(webhook, held):
    with memory_grows_less_than(80, webhook.server):
        for _ in range(30):
            assert webhook.post(b" " * LIMIT)[0] == 400  # leaves memory that has been used, and is free
            held(begin_call(webhook, LIMIT))


def test_a_pod_of_a_million_containers_is_admitted_without_being_decoded(webhook):
    with memory_grows_less_than(80, webhook.server):
        status, reply = webhook.post(review(object={"spec": {"containers": [{}] * 1_000_000}}))
    response = json.loads(reply)["response"]
    assert (status, response["allowed"]) == (200, True) and "more than 200000 values" in response["warnings"][0]


def test_it_answers_with_its_file_descriptors_used_up(webhook, held):
    pid = webhook.server.child.pid
    if "libubsan" in Path(f"/proc/{pid}/maps").read_text():
        pytest.skip("this sanitizer probes memory through a pipe, and calls a sound object invalid if it gets none")
    few = len(os.listdir(f"/proc/{pid}/fd")) + 10
    resource.prlimit(pid, resource.RLIMIT_NOFILE, (few, few))
    silent = [held(socket.create_connection(("127.0.0.1", webhook.port))) for _ in range(100)]
    assert webhook.sizes()
    assert is_closed(silent[0])


@pytest.mark.parametrize("flags, code, cause", [
    ([], 2, "--tls-cert-file"),
    (["--sizing=most"], 2, "share|peak|measured|off"),
    (["--listen=nowhere"], 2, "--listen"),
    (["--tls-secret=s"], 2, "--webhook-configuration"),
    (["--tls-secret=s", "--webhook-configuration=c", "--service=s", "--ca-lifetime=1s"], 2, "--ca-lifetime"),
    (["--tls-san=a,b"], 2, "--tls-san"),
    (["--tls-cert-file=absent.crt", "--tls-private-key-file={key}"], 1, "absent.crt"),
    (["--tls-cert-file={key}", "--tls-private-key-file={key}"], 1, "the certificate is not valid PEM"),
    (["--tls-cert-file={crt}", "--tls-private-key-file={key}", "--context=absent"], 1, "absent"),
    (["--tls-cert-file={crt}", "--tls-private-key-file={key}", "--address=127.0.0.1:0", "--listen=127.0.0.1:{taken}"],
     1, "cannot listen"),
])
def test_a_bad_start_gets_one_line_that_names_the_cause(cluster, stepdown, flags, code, cause):
    crt, key = cluster.certificate("webhook")
    done = stepdown.run("webhook", *(flag.format(crt=crt, key=key, taken=cluster.port) for flag in flags))
    [line] = [line for line in done.stderr.splitlines() if " info " not in line]
    assert done.returncode == code and cause in line


def test_a_bad_kubeconfig_is_named(cluster, stepdown, tmp_path):
    crt, key = cluster.certificate("webhook")
    (tmp_path / "config").write_text("clusters: [")
    done = stepdown.run("webhook", "--tls-cert-file", crt, "--tls-private-key-file", key,
                        kubeconfig=tmp_path / "config")
    [line] = done.stderr.splitlines()
    assert done.returncode == 1 and str(tmp_path / "config") in line
