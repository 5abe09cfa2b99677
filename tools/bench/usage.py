"""The processor time and memory that a program uses."""

import os
import resource
import subprocess
from pathlib import Path
from typing import NamedTuple

from tools.harness import Process, stepdown_program


class Cost(NamedTuple):
    output: str
    seconds: float  # of processor time
    mebibytes: float  # at the peak


def processor_seconds(process: Process) -> float:
    fields = Path(f"/proc/{process.child.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def cost_of(*arguments: str | Path) -> Cost:
    """Runs stepdown to its end. A child of Python would count Python's memory as its own, so `time` starts it."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(["/usr/bin/time", "--format=%M", stepdown_program(), *arguments], capture_output=True,
                          text=True, stdin=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    assert done.returncode == 0, done.stderr[-2000:]
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return Cost(done.stdout, seconds, int(done.stderr.split()[-1]) / 1024)
