"""The container image, made and pushed by buildah, which needs no daemon."""

import platform
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator

from .files import ARCHITECTURES, BUILD, ROOT, VERSION, file_for, run


@contextmanager
def buildah() -> Iterator[list[str]]:
    """Its command, with a store of its own that is thrown away."""
    with tempfile.TemporaryDirectory(prefix="stepdown-") as store:
        yield ["buildah", f"--root={store}/root", f"--runroot={store}/run", "--storage-driver=vfs"]


def make_image() -> None:
    with buildah() as command, tempfile.TemporaryDirectory(prefix="stepdown-") as built:
        run("strip", "-o", Path(built) / "stepdown", BUILD / "stepdown")
        shutil.copy("/etc/ssl/certs/ca-certificates.crt", built)
        text = (ROOT / "Dockerfile").read_text()
        (Path(built) / "Dockerfile").write_text(text[text.index("FROM scratch"):].replace("--from=build ", ""))
        run(*command, "build", "--isolation=chroot", "--tag=stepdown", built)
        run(*command, "push", "stepdown", f"oci-archive:{file_for(platform.machine(), '.oci.tar')}")


def push_images(repository: str, plain_http: bool) -> None:
    """One tag, for every architecture that has been built."""
    with buildah() as command:
        run(*command, "manifest", "create", "all")
        for archive in filter(Path.exists, (file_for(machine, ".oci.tar") for machine in ARCHITECTURES)):
            run(*command, "manifest", "add", "all", f"oci-archive:{archive}")
        run(*command, "manifest", "push", "--all", f"--tls-verify={not plain_http}", "all",
            f"docker://{repository}/stepdown:{VERSION}")
