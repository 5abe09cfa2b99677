"""The real controller on a generated cluster, and what it costs."""

import json
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from typing import Callable, Iterator, Sequence

from tools.harness import Json, Server

from .api_server import ApiServer
from .clusters import Cluster
from .usage import processor_seconds


class Autoscaler(Server):
    """stepdown's controller or Cluster Autoscaler, which count their passes in the same metric."""

    def passes(self) -> float:
        return self.metric("cluster_autoscaler_function_duration_seconds_count", function="main")

    def wait(self, condition: Callable[[], bool], what: str) -> None:
        """Asks seldom, because every answer costs the controller time."""
        def after_a_pause() -> bool:
            time.sleep(0.15)
            return condition()
        self.wait_until(after_a_pause, what, seconds=600)

    def wait_for_passes(self, count: int) -> None:
        """Returns just after one has ended."""
        wanted = self.passes() + count
        self.wait(lambda: self.passes() >= wanted, "more passes")

    def seconds_a_pass(self, passes: int) -> float:
        """Of processor time, which other work on the machine changes little."""
        self.wait_for_passes(2)
        before, spent = self.passes(), processor_seconds(self)
        self.wait_for_passes(passes)
        return (processor_seconds(self) - spent) / (self.passes() - before)


class Controller(Autoscaler):
    def __init__(self, api: ApiServer, folder: Path, flags: Sequence[str]) -> None:
        self.api = api
        (folder / "kubeconfig").write_text(api.kubeconfig())
        super().__init__(["controller", f"--kubeconfig={folder / 'kubeconfig'}", "--leader-elect=false", *flags],
                         folder, None)


@contextmanager
def controller_of(api: ApiServer, *flags: str, groups: Sequence[Json] = (), wait: bool = True) -> Iterator[Controller]:
    """With `wait`, it has made its first pass. `groups` are simulated ones."""
    with tempfile.TemporaryDirectory(prefix="stepdown-") as folder:
        if groups:
            (Path(folder) / "groups").write_text(json.dumps({"groups": groups}))
            flags = ("--cloud-provider=simulated", f"--cloud-config={folder}/groups", *flags)
        controller = Controller(api, Path(folder), flags)
        try:
            controller.wait(lambda: controller.passes() > 0 or not wait, "a first pass")
            yield controller
        finally:
            controller.kill()


@contextmanager
def controller_on(cluster: Cluster, *flags: str, groups: Sequence[Json] = (),
                  wait: bool = True) -> Iterator[Controller]:
    """One that decides and changes nothing, so that each of its passes has the same work to do."""
    only_decides = ["--dry-run", "--write-status-configmap=false", "--frequent-loops-enabled=false"]
    with ApiServer(cluster) as api, controller_of(api, *only_decides, *flags, groups=groups, wait=wait) as controller:
        yield controller
