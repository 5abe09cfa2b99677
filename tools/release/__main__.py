"""The steps of a release, which ./dev runs."""

import argparse
import hashlib
import json
import platform
import shutil
import sys
import tempfile
from pathlib import Path

from tools.harness import Json, program

from .files import ARCHITECTURES, BUILD, PACKAGES, ROOT, VERSION, file_for, run
from .image import make_image, push_images
from .materials import bill_of_materials


def sha256(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


def package() -> None:
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", PACKAGES)
    shutil.rmtree(PACKAGES / "_CPack_Packages")
    file_for(platform.machine(), ".cdx.json").write_text(json.dumps(bill_of_materials(), indent=2))


def krew_manifest(url: str) -> Json:
    archives = {arch: file_for(machine, ".tar.gz") for machine, arch in ARCHITECTURES.items()}
    platforms = [{"selector": {"matchLabels": {"os": "linux", "arch": arch}}, "bin": "stepdown",
                  "uri": f"{url.rstrip('/')}/{archive.name}", "sha256": sha256(archive),
                  "files": [{"from": "*/bin/stepdown", "to": "."}, {"from": "*/share/doc/stepdown/LICENSE", "to": "."}]}
                 for arch, archive in archives.items() if archive.exists()]
    if not platforms:
        sys.exit(f"{PACKAGES} has no archive of {VERSION}: run ./dev package")
    return {"apiVersion": "krew.googlecontainertools.github.com/v1alpha2", "kind": "Plugin",
            "metadata": {"name": "stepdown"},
            "spec": {"version": f"v{VERSION}", "shortDescription": "See what a CI cluster wastes, and why nodes stay",
                     "platforms": platforms}}


def package_chart(repository: str) -> None:
    """By default it installs the image that is published with it."""
    with tempfile.TemporaryDirectory(prefix="stepdown-") as folder:
        chart = Path(shutil.copytree(ROOT / "helm/stepdown", Path(folder) / "stepdown"))
        values = (chart / "values.yaml").read_text()
        (chart / "values.yaml").write_text(values.replace("repository: stepdown", f"repository: {repository}/stepdown"))
        run(program("helm"), "package", chart, "--destination", PACKAGES)


def release(version: str, url: str, repository: str) -> None:
    if version.removeprefix("v") != VERSION:
        sys.exit(f"the sources are of version {VERSION}, not {version}")
    (PACKAGES / "stepdown.yaml").write_text(json.dumps(krew_manifest(url), indent=2))  # JSON is YAML
    package_chart(repository)
    files = sorted(set(PACKAGES.iterdir()) - {PACKAGES / "SHA256SUMS"})
    (PACKAGES / "SHA256SUMS").write_text("".join(f"{sha256(file)}  {file.name}\n" for file in files))


def publish(repository: str, plain_http: bool) -> None:
    push_images(repository, plain_http)
    run(program("helm"), "push", PACKAGES / f"stepdown-{VERSION}.tgz", f"oci://{repository}/charts",
        f"--plain-http={plain_http}")


def main() -> None:
    parser = argparse.ArgumentParser("./dev")
    steps = parser.add_subparsers(required=True)
    steps.add_parser("package").set_defaults(step=package)
    steps.add_parser("image").set_defaults(step=make_image)
    gather = steps.add_parser("release")
    gather.set_defaults(step=release)
    gather.add_argument("version", help="the tag, which must agree with the sources")
    gather.add_argument("url", help="where the archives will be downloaded from")
    gather.add_argument("repository", help="where the image will be pushed")
    push = steps.add_parser("publish")
    push.set_defaults(step=publish)
    push.add_argument("repository", help="such as registry.example.com/team")
    push.add_argument("--plain-http", action="store_true", help="for a trial registry without TLS")
    arguments = vars(parser.parse_args())
    PACKAGES.mkdir(parents=True, exist_ok=True)
    arguments.pop("step")(**arguments)
    print(*sorted(PACKAGES.iterdir()), sep="\n")


main()
