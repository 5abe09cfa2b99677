"""Credentials and watches, on a real API server."""

import json
import sys
import threading

import pytest

from controller_support import passes
from interceptor import cut, refuse
from tools.harness import objects, wait_for

EXEC_VERSION = "client.authentication.k8s.io/v1"


def seen_nodes(controller):
    return {entry["name"] for entry in controller.status().get("nodes", [])}


def plugin_printing(answer_file):
    script = "import sys; print(open(sys.argv[1]).read())"
    return {"exec": {"apiVersion": EXEC_VERSION, "command": sys.executable, "args": ["-c", script, str(answer_file)]}}


def exec_credential(**status):
    return json.dumps({"apiVersion": EXEC_VERSION, "kind": "ExecCredential", "status": status})


@pytest.fixture
def admin_token(cluster, api):
    """Makes a service account with every right, and returns its token. Deleting the account revokes it."""
    def make(name):
        api.create(objects.manifest("v1", "ServiceAccount", name, "default"))
        return cluster.token(name, "default")
    rbac = "rbac.authorization.k8s.io"
    api.create(objects.manifest(f"{rbac}/v1", "ClusterRoleBinding", "rotating",
                                roleRef={"apiGroup": rbac, "kind": "ClusterRole", "name": "cluster-admin"},
                                subjects=[{"kind": "ServiceAccount", "name": name, "namespace": "default"}
                                          for name in ("first", "second")]))
    yield make
    api.delete("ClusterRoleBinding", "rotating")
    for name in ("first", "second"):
        api.delete("ServiceAccount", name, "default")


def test_watches_and_credentials_outlive_a_restart_of_the_api_server(cluster, api, scene, admin_token, tmp_path):
    token_file, answer_file = tmp_path / "token", tmp_path / "answer.json"

    def hand_out(token):
        token_file.write_text(token + "\n")
        answer_file.write_text(exec_credential(token=token))

    hand_out(admin_token("first"))
    scene.node("before")
    controllers = [scene.controller(kubeconfig=cluster.write_kubeconfig(user), ready=True)
                   for user in ({"tokenFile": str(token_file)}, plugin_printing(answer_file))]
    assert [seen_nodes(controller) for controller in controllers] == [{"before"}] * 2

    hand_out(admin_token("second"))
    api.delete("ServiceAccount", "first", "default")
    cluster.stop_api_server()
    wait_for(lambda: controllers[0].metric("stepdown_watch_staleness_seconds", resource="nodes") > 0, "staleness")
    assert controllers[0].get("/healthz")[0] == 200
    cluster.start_api_server()
    api.delete("Node", "before")
    scene.node("after")

    for controller in controllers:
        wait_for(lambda: seen_nodes(controller) == {"after"}, "the change to be seen")
        wait_for(lambda: controller.metric("stepdown_watch_staleness_seconds") == 0, "every watch to be healthy")
        assert controller.metric("stepdown_watch_restarts_total", resource="nodes") > 0


def test_a_client_certificate_comes_from_the_kubeconfig_or_a_plugin(cluster, scene, stepdown, tmp_path):
    scene.node("only")
    certificate, key = cluster.certificate("someone", group="system:masters")
    answer_file = tmp_path / "answer.json"
    answer_file.write_text(exec_credential(clientCertificateData=certificate.read_text(),
                                           clientKeyData=key.read_text()))

    for user in ({"client-certificate": str(certificate), "client-key": str(key)}, plugin_printing(answer_file)):
        done = stepdown.run("plan", "-o", "json", kubeconfig=cluster.write_kubeconfig(user))
        assert done.returncode == 0, done.stderr
        assert [entry["name"] for entry in json.loads(done.stdout)["nodes"]] == ["only"]


def test_a_refusal_is_one_line_that_says_why(cluster, stepdown):
    certificate, key = cluster.certificate("nobody")
    misnamed = cluster.write_kubeconfig({})
    config = json.loads(misnamed.read_text())
    config["clusters"][0]["cluster"]["tls-server-name"] = "elsewhere.example"
    misnamed.write_text(json.dumps(config))
    refusals = {
        "Unauthorized": cluster.write_kubeconfig({"token": "wrong"}),
        'User "nobody" cannot list': cluster.write_kubeconfig({"client-certificate": str(certificate),
                                                               "client-key": str(key)}),
        "hostname mismatch": misnamed,
    }
    for cause, kubeconfig in refusals.items():
        done = stepdown.run("plan", kubeconfig=kubeconfig)
        assert (done.returncode, done.stderr.count("\n")) == (1, 1), done.stderr
        assert cause in done.stderr


def test_a_paged_list_that_breaks_off_is_never_taken_for_the_whole(api, scene, interceptor):
    names = {f"node-{number}" for number in range(260)}
    unready = {"conditions": []}  # leaves the fake kubelet nothing to do
    for name in names:
        api.create({**objects.node(name), "status": unready})
    second_page = r"^GET /api/v1/nodes\?.*continue="
    interceptor.on(second_page, before=refuse(410))
    interceptor.on(second_page, after=cut, times=2)

    controller = scene.controller(ready=True)

    assert seen_nodes(controller) == names
    assert len(interceptor.seen(second_page)) == 4


@pytest.mark.parametrize("status, lists", [(410, 2), (429, 1)])
def test_a_refused_watch_lists_again_only_if_its_version_is_too_old(scene, interceptor, status, lists):
    interceptor.on(r"^GET /api/v1/nodes\?watch", before=refuse(status))
    controller = scene.controller()
    passes(controller, 1)
    scene.node("late")

    wait_for(lambda: seen_nodes(controller) == {"late"}, "the node to be seen")
    wait_for(lambda: len(interceptor.seen(r"^GET /api/v1/nodes\?watch")) >= 2, "a second watch")
    assert len(interceptor.seen(r"^GET /api/v1/nodes\?limit")) == lists


def test_a_watch_that_falls_silent_is_replaced(scene, interceptor):
    over = threading.Event()
    dead = interceptor.on(r"^GET /api/v1/nodes\?watch", before=over.wait)
    controller = scene.controller()
    wait_for(lambda: dead.seen, "the first watch")
    scene.node("late")

    wait_for(lambda: seen_nodes(controller) == {"late"}, "the watch to time out", 180)
    assert controller.metric("stepdown_watch_restarts_total", resource="nodes") > 0
    over.set()


def test_a_pod_that_cannot_be_decoded_holds_its_node_and_nothing_else(api, scene, interceptor):
    interceptor.garble[b'"1234m"'] = b'"plenty"'
    scene.node("held")
    scene.node("spare")
    api.create(objects.pod("holds-spare", node="spare"))
    api.create(objects.pod("holds-held", node="held"))
    controller = scene.simulated(ready=True)

    scene.build("odd", "held", cpu="1234m")
    api.delete("Pod", "holds-held", "default")
    api.delete("Pod", "holds-spare", "default")

    scene.settles_at("held")
    passes(controller, 10)
    assert [each["reason"] for each in controller.verdict("held")["blockers"]] == ["UndecodablePod"]
    assert "cannot decode pods default/odd" in controller.log()
    assert controller.metric("stepdown_watch_undecodable_total", resource="pods") > 0
