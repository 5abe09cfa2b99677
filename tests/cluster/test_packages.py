"""What `cmake --install` and CPack make works away from the checkout."""

import json
import os
import subprocess

import pytest

from tools.harness import free_port, objects, program, stepdown_program, wait_for

BUILD = stepdown_program().resolve().parent


def run(*argv, **options):
    return subprocess.run(argv, check=True, capture_output=True, text=True, **options).stdout


def cmake_install(folder):
    run("cmake", "--install", BUILD, "--prefix", folder)
    return folder / "bin"


def package(generator, pattern, folder):
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-G", generator, "-B", folder)
    [made] = folder.glob(pattern)
    return made


def tarball(folder):
    run("tar", "-xf", package("TGZ", "*.tar.gz", folder), "--strip-components=1", "-C", folder)
    return folder / "bin"


def deb(folder):
    made = package("DEB", "*.deb", folder)
    needs = run("dpkg-deb", "--field", made, "Depends")
    assert "libssl3" in needs and "ca-certificates" in needs and "-dev" not in needs
    run("dpkg-deb", "--extract", made, folder / "root")
    return folder / "root/usr/bin"


@pytest.mark.parametrize("install", [cmake_install, tarball, deb])
def test_the_installed_program_plans_and_serves(install, cluster, stepdown, tmp_path, monkeypatch):
    programs = install(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("STEPDOWN", str(programs / "stepdown"))
    cluster.api.create(objects.node("idle"))

    plan = run(program("kubectl"), "stepdown", "plan", "-o", "json", f"--kubeconfig={cluster.kubeconfig}",
               env={**os.environ, "PATH": str(programs)})
    assert [node["name"] for node in json.loads(plan)["nodes"]] == ["idle"]

    certificate, key = cluster.certificate("webhook")
    stepdown.serve("webhook", f"--listen=127.0.0.1:{free_port()}", f"--tls-cert-file={certificate}",
                   f"--tls-private-key-file={key}")
    controller = stepdown.serve("controller")
    wait_for(lambda: controller.verdict("idle"), "the controller's first pass")
