"""What `cmake --install` and CPack make works away from the checkout."""

import fnmatch
import json
import os
import subprocess
import sys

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
    assert needs.strip() == "ca-certificates"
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


def test_a_release_has_checksums_a_bill_of_materials_and_a_krew_manifest_that_fits(tmp_path):
    if BUILD.name != "build":
        pytest.skip("a release is made from the release preset")
    version = run(stepdown_program(), "version").split()[1]
    for step in (["package"], ["release", version, "https://example.com/downloads", "example.com/team"]):
        run(sys.executable, "-m", "tools.release", *step, env={**os.environ, "PACKAGES": str(tmp_path)},
            cwd=BUILD.parent)
    assert len(run("sha256sum", "--check", "SHA256SUMS", cwd=tmp_path).splitlines()) == 5
    [materials] = tmp_path.glob("*.cdx.json")
    names = {component["name"] for component in json.loads(materials.read_text())["components"]}
    assert {"openssl", "glibc", "simdjson", "tzdata"} <= names and "doctest" not in names
    [platform] = json.loads((tmp_path / "stepdown.yaml").read_text())["spec"]["platforms"]
    members = run("tar", "-tf", tmp_path / platform["uri"].rpartition("/")[2]).split()
    assert all(fnmatch.filter(members, file["from"]) for file in platform["files"])
    assert "repository: example.com/team/stepdown" in run(program("helm"), "show", "values", *tmp_path.glob("*.tgz"))
