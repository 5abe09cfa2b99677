"""Runs the program under test."""

import json
import os
import re
import subprocess
from pathlib import Path
from typing import Mapping, Self

from .api import Json
from .control_plane import ControlPlane
from .process import Process, free_port, http_get


def stepdown_program() -> Path:
    return Path(os.environ.get("STEPDOWN") or Path(__file__).parents[2] / "build/stepdown")


class Server(Process):
    """`stepdown controller` or `stepdown webhook`."""

    def __init__(self, arguments: list[str | Path], folder: Path, env: Mapping[str, str] | None) -> None:
        self.port = free_port()
        super().__init__([stepdown_program(), *arguments, f"--address=127.0.0.1:{self.port}"],
                         folder / f"{arguments[0]}-{self.port}.log", env)

    def get(self, path: str) -> tuple[int, str]:
        return http_get("127.0.0.1", self.port, path)

    def wait_until_ready(self) -> None:
        self.wait_until(lambda: self.get("/readyz")[0] == 200, "stepdown to be ready")

    def restart(self) -> None:
        """kill -9, and a new start with the same flags."""
        self.kill()
        self.start()
        self.wait_until_ready()

    def status(self) -> Json:
        """The controller's /status; empty before its first pass."""
        code, text = self.get("/status")
        return dict(json.loads(text)) if code == 200 else {}

    def verdict(self, node: str) -> Json:
        """The node's entry in /status; empty if it has none."""
        return next((entry for entry in self.status().get("nodes", []) if entry["name"] == node), {})

    def metric(self, name: str, **labels: str) -> float:
        """The sum of the series of that name that have these labels, so 0 if there is none."""
        samples = re.findall(rf"^{name}(\{{.*\}})? (\S+)$", self.get("/metrics")[1], re.MULTILINE)
        return sum(float(value) for found, value in samples
                   if labels.items() <= dict(re.findall(r'(\w+)="((?:[^"\\]|\\.)*)"', found)).items())


class Stepdown:
    """Runs stepdown against a control plane, as its administrator unless given another kubeconfig.

    Use it in a `with`, whose end kills the servers.
    """

    def __init__(self, plane: ControlPlane) -> None:
        self._plane = plane
        self.servers: list[Server] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for server in self.servers:
            server.kill()

    def serve(self, command: str, *flags: str | Path, kubeconfig: Path | None = None, ready: bool = True,
              env: Mapping[str, str] | None = None) -> Server:
        server = Server([command, self._flag_for(kubeconfig), *flags], self._plane.folder, env)
        self.servers.append(server)
        if ready:
            server.wait_until_ready()
        return server

    def run(self, *arguments: str | Path, kubeconfig: Path | None = None) -> subprocess.CompletedProcess[str]:
        """Runs a command to its end, whatever its exit code."""
        return subprocess.run([stepdown_program(), *arguments, self._flag_for(kubeconfig)], capture_output=True,
                              text=True, stdin=subprocess.DEVNULL, timeout=120)

    def _flag_for(self, kubeconfig: Path | None) -> str:
        return f"--kubeconfig={kubeconfig or self._plane.kubeconfig}"
