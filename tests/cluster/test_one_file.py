"""The program in a root folder that holds nothing else but CA roots, as in the image."""

import json
import os
import shutil
import subprocess

import pytest

from tools.harness import Process, free_port, objects, stepdown_program, wait_for
from tools.harness.process import http_get

CHROOT = ["chroot"] if os.geteuid() == 0 else ["unshare", "--map-root-user", "--root"]


@pytest.fixture
def root(tmp_path):
    if b"INTERP" in subprocess.check_output(["readelf", "--program-headers", stepdown_program()]):
        assert stepdown_program().parent.name != "build", "the release preset must link statically"
        pytest.skip("only the release preset links statically")
    shutil.copy(stepdown_program(), tmp_path / "stepdown")
    return tmp_path


def test_it_plans_from_a_file_and_knows_time_zones(root):
    done = subprocess.run([*CHROOT, root, "/stepdown", "plan", "-f", "-", "-o=json",
                           "--headroom=cpu=1;schedule=Mon-Fri 08:00-18:00 America/Mexico_City"],
                          input=json.dumps(objects.node("idle")), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert [node["name"] for node in json.loads(done.stdout)["nodes"]] == ["idle"]


def test_a_server_resolves_a_host_name_and_verifies_tls(root, cluster):
    """A container runtime provides /etc/hosts."""
    bundle = root / "etc/ssl/certs/ca-certificates.crt"
    bundle.parent.mkdir(parents=True)
    (root / "etc/hosts").write_text("127.0.0.1 localhost\n")
    config = json.loads(cluster.kubeconfig.read_text())
    config["clusters"][0]["cluster"] = {"server": f"https://localhost:{cluster.port}"}
    (root / "kubeconfig").write_text(json.dumps(config))
    command = [*CHROOT, root, "/stepdown"]

    untrusting = subprocess.run([*command, "plan", "--kubeconfig=/kubeconfig"], capture_output=True, text=True)
    assert untrusting.returncode == 1 and "certificate" in untrusting.stderr

    shutil.copy(cluster.authority, bundle)
    port = free_port()
    server = Process([*command, "controller", "--kubeconfig=/kubeconfig", f"--address=127.0.0.1:{port}"],
                     cluster.folder / "one-file.log")
    try:
        wait_for(lambda: http_get("127.0.0.1", port, "/readyz")[0] == 200, "the controller's first pass")
        assert server.stop() == 0
    finally:
        server.kill()
