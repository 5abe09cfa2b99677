"""The real controller on a generated cluster, and what it costs."""

import os
import re
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from api_server import ApiServer

from tools.harness import Server


class Controller(Server):
    def __init__(self, api, folder, flags):
        self.api = api
        (folder / "kubeconfig").write_text(api.kubeconfig())
        super().__init__(["controller", f"--kubeconfig={folder / 'kubeconfig'}", "--dry-run", "--leader-elect=false",
                          "--write-status-configmap=false", "--frequent-loops-enabled=false", *flags], folder, None)

    def processor_seconds(self):
        fields = Path(f"/proc/{self.child.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def mebibytes(self, which):
        """VmRSS for the memory that is resident now, or VmHWM for its peak."""
        return int(re.search(rf"{which}:\s*(\d+)", Path(f"/proc/{self.child.pid}/status").read_text())[1]) / 1024

    def passes(self):
        return self.metric("cluster_autoscaler_function_duration_seconds_count", function="main")

    def wait(self, condition, what):
        """Asks seldom, because every answer costs the controller time."""
        self.wait_until(lambda: time.sleep(0.15) or condition(), what, seconds=600)

    def wait_for_passes(self, count):
        """Returns just after one has ended."""
        wanted = self.passes() + count
        self.wait(lambda: self.passes() >= wanted, "more passes")

    def seconds_a_pass(self, passes=10):
        """Of processor time, which other work on the machine changes little."""
        self.wait_for_passes(2)
        before, spent = self.passes(), self.processor_seconds()
        self.wait_for_passes(passes)
        return (self.processor_seconds() - spent) / (self.passes() - before)


@contextmanager
def controller_on(cluster, *flags):
    """Has made its first pass."""
    with tempfile.TemporaryDirectory(prefix="stepdown-") as folder, ApiServer(cluster) as api:
        controller = Controller(api, Path(folder), flags)
        try:
            controller.wait(lambda: controller.passes() > 0, "a first pass")
            yield controller
        finally:
            controller.kill()
